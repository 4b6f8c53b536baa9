//! The life of a recording: starting it, saving it, and the ways a process can end under it.

mod current;
mod ending;
mod exit;
mod facts;
#[cfg(unix)]
mod fork;
mod handle;
mod owner;
#[cfg(target_os = "linux")]
mod pulse;
mod report;
#[cfg(unix)]
mod signals;
mod start;
mod state;
mod storage;

pub use current::{add_clock_offset, latest, set_metadata, set_world_rank};
pub use handle::{Session, Stats, init};
pub use owner::Owner;
pub use report::{gather_blob, report, table_options};
pub use start::{Started, start};
pub use state::State;
