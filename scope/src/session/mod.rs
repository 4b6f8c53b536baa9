//! The life of a recording: starting it, saving it, and the ways a process can end under it.

mod apart;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod claim;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod copies;
#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod copies {
    /// Only on Linux can one copy of the recorder find another.
    pub fn on_load() {}
    pub fn session_started() {}
    pub fn is_the_one_to_start() -> bool {
        true
    }
    /// None that can be found.
    pub fn other_recorders() -> Vec<std::ffi::CString> {
        Vec::new()
    }
}
mod current;
#[cfg(unix)]
mod dispositions;
mod ending;
mod exit;
mod facts;
#[cfg(unix)]
mod fork;
mod handle;
mod load;
mod openmp;
mod owner;
#[cfg(unix)]
mod peers;
mod place;
#[cfg(target_os = "linux")]
mod pulse;
mod report;
#[cfg(unix)]
mod signals;
mod start;
mod state;
mod storage;

pub use copies::other_recorders;
pub use current::{add_clock_offset, latest, set_metadata, set_world_id, set_world_rank};
pub use handle::{Session, Stats, init};
pub use load::keep_linked;
pub use openmp::{is_openmp_tool_wanted, openmp_epoch};
pub use owner::Owner;
pub use report::{gather_blob, report, table_options};
pub use start::{Started, save_at_exit, saves_when_stopped, start};
pub use state::{State, fresh_starts};
