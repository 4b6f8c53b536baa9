//! What our other crates build on. They pin this crate's version, so none of it is stable.

use scope_core::Region;
use scope_core::live::region_described;
use scope_core::record::registry;
use scope_core::record::thread;
use scope_trace::Location;

pub use scope_core::clock::now_ns;
pub use scope_core::live::{release, release_at};
pub use scope_core::record::polls::{Poll, begin_poll, count_empty_poll, enter_at, fold_poll};
pub use scope_core::record::raw;
pub use scope_core::record::registry::Lifetime;
pub use scope_core::record::thread::{
    briefly, count_dropped, epoch, is_inside, may_hold_lock, side, spare_loader, unrecorded,
    with_registry,
};
pub use scope_trace::os::can_allocate;

pub use crate::error::warn;
#[cfg(unix)]
pub use crate::helper::spawn as spawn_helper;
pub use crate::session::{
    Owner, Started, State, add_clock_offset, fresh_starts, is_openmp_tool_wanted, keep_linked,
    latest, openmp_epoch, other_recorders, save_at_exit, saves_when_stopped, set_metadata,
    set_world_id, set_world_rank, start,
};

/// Regions and places that are known by their address in the code.
pub mod code {
    pub use crate::code::*;

    /// Says what the function that holds `address` is timed as, under the latest session's settings.
    /// It is slow, and can fail, as [`region_at`] does. The caller is not inside the profiler.
    #[cfg(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ))]
    pub fn procedure_at(address: usize) -> Option<Hooked> {
        super::unrecorded(|| {
            super::latest()?
                .config(|it| (it.instrument.clone(), it.openmp))
                .and_then(|(it, openmp)| crate::code::procedure(address, &it, openmp))
        })
    }
}

/// Frames, for a language that has no guards, and their gathering over MPI.
pub mod frames {
    pub use crate::frames::gather::{export_gathered, mpi_attach};
    pub use crate::frames::open::{
        begin, declare_paths, declare_scalars, end, has_barrier, set, set_elapsed, set_heap,
    };
    pub use crate::session::{gather_blob, report, table_options};
}

/// The region of this name, or nothing if there is no memory for a new one.
pub fn region(name: &str) -> Option<Region> {
    region_described(|| (name, None)).map(Region::from_id)
}

/// The same, for code that is running unrecorded already.
pub fn region_unrecorded(name: &str) -> Option<Region> {
    registry::lock().intern(name).map(Region::from_id)
}

/// Notes a place that uses `region`, until the next session starts. Given again with an end, the
/// place gains that end.
pub fn add_location(region: Region, location: Location) {
    thread::with_registry(|registry| registry.locate(region.id(), location, Lifetime::Session));
}

/// Such as `"solve" (solver.f90:12)`, for a message. It takes no memory from the heap.
pub fn name_and_place(region: Region) -> impl std::fmt::Display {
    struct Named(u32);
    impl std::fmt::Display for Named {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            let written = thread::with_registry(|registry| {
                write!(f, "{:?}", registry.name(self.0))?;
                registry
                    .location(self.0)
                    .map_or(Ok(()), |at| write!(f, " ({at})"))
            });
            written.unwrap_or_else(|| f.write_str("a region"))
        }
    }
    Named(region.id())
}

/// Begins a call in the session of `epoch`, which came from [`epoch`] and is not 0. If it returns
/// false, there was no room: the call is counted as dropped, and must get no [`exit`].
#[inline(always)]
pub fn enter(epoch: u64, region: Region) -> bool {
    epoch != 0 && thread::enter(epoch, region.id())
}

/// Ends this thread's innermost call of `region`, given the `epoch` that it began in.
#[inline(always)]
pub fn exit(epoch: u64, region: Region) {
    thread::exit(epoch, region.id());
}
