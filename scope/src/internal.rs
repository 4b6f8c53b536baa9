//! What our other crates build on. They pin this crate's version, so none of it is stable.

use crate::Region;
pub use crate::clock::now_ns;
pub use crate::error::warn;
use crate::record::registry::{self, Lifetime};
use crate::record::thread;
pub use crate::record::thread::{count_dropped, epoch, is_inside, message, unrecorded};
pub use crate::record::{Snapshot, can_allocate, journal};
pub use crate::session::current::{
    Owner, Started, add_clock_offset, latest, set_metadata, set_world_rank, start,
};
pub use crate::session::state::State;
use crate::trace::Location;

/// The region of this name, or nothing if there is no memory for a new one.
pub fn region(name: &str) -> Option<Region> {
    Region::described(|| (name, None))
}

/// Notes a place that uses `region`, until the next session starts. Given again with an end, the
/// place gains that end.
pub fn add_location(region: Region, location: Location) {
    registry::with(|registry| registry.locate(region.0, location, Lifetime::Session));
}

/// Runs `work` and puts `errno` back, which the caller of a profiled function may be about to read.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let _errno = crate::os::KeepErrno::new();
    work()
}

/// The name of `region`.
pub fn name(region: Region) -> String {
    registry::with(|registry| registry.name(region.0).to_owned()).unwrap_or_default()
}

/// Begins a call in the session of `epoch`, which came from [`epoch`] and is not 0. If it returns
/// false, there was no room: the call is counted as dropped, and must get no [`exit`].
#[inline(always)]
pub fn enter(epoch: u64, region: Region) -> bool {
    epoch != 0 && thread::enter(epoch, region.0)
}

/// Ends this thread's innermost call of `region`, given the `epoch` that it began in.
#[inline(always)]
pub fn exit(epoch: u64, region: Region) {
    thread::exit(epoch, region.0);
}
