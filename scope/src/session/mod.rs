//! The life of a recording: starting it, saving it, and the ways a process can end under it.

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
    pub fn keep_linked() {}
    pub fn session_started() {}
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

pub use copies::keep_linked;
pub use current::{add_clock_offset, latest, set_metadata, set_world_id, set_world_rank};
pub use handle::{Session, Stats, init};
pub use owner::Owner;
pub use report::{gather_blob, report, table_options};
pub use start::{Started, start};
pub use state::State;
