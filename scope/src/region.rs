//! Regions, and the guards that time one call of them.

use std::marker::PhantomData;

use crate::record::registry::{self, Lifetime, UNREGISTERED};
use crate::record::thread;
use crate::trace::Location;

/// A name that calls are counted under. It stays valid from one session to the next.
///
/// ```
/// let sweep = scope::Region::new("solve/sweep");
/// for _ in 0..100 {
///     let _guard = sweep.enter();
///     // the work to time
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub(crate) u32);

impl Region {
    /// The region of this name, which is created on first use, and notes the caller's line.
    ///
    /// This takes a lock and looks the name up, so keep the handle outside hot loops.
    #[must_use]
    #[track_caller]
    #[inline]
    pub fn new(name: impl AsRef<str>) -> Self {
        if cfg!(scope_off) {
            return Self(UNREGISTERED);
        }
        Self::called_at(name.as_ref(), std::panic::Location::caller())
    }

    fn called_at(name: &str, caller: &std::panic::Location<'_>) -> Self {
        let id = registry::with(|registry| {
            let id = registry.intern(name)?;
            if !registry.is_located(id, caller.file(), caller.line()) {
                let start = Location::new(caller.file(), Some(caller.line()));
                let location = Location {
                    column: Some(caller.column()),
                    ..start
                };
                registry.locate(id, location, Lifetime::Process);
            }
            Some(id)
        });
        Self(id.flatten().unwrap_or(UNREGISTERED))
    }

    /// The region that `describe` names, or nothing if this thread is inside the profiler or
    /// there is no memory. What `describe` does is not recorded.
    pub(crate) fn described<N: AsRef<str>>(
        describe: impl FnOnce() -> (N, Option<Location>),
    ) -> Option<Self> {
        registry::with(|registry| {
            let (name, location) = describe();
            let id = registry.intern(name.as_ref())?;
            location
                .into_iter()
                .for_each(|at| registry.locate(id, at, Lifetime::Process));
            Some(Self(id))
        })?
    }

    /// Begins a call, which lasts until the guard is dropped. Outside a session it does nothing.
    #[inline(always)]
    pub fn enter(self) -> Guard {
        let epoch = thread::epoch();
        if epoch != 0 && thread::enter(epoch, self.0) {
            Guard {
                epoch,
                region: self,
                same_thread: PhantomData,
            }
        } else {
            Guard::IDLE
        }
    }
}

/// One call of a region, which ends when this is dropped. It stays on its thread.
#[derive(Debug)]
#[must_use = "the call ends when the guard is dropped; bind it, as in `let _guard = ...`"]
#[cfg_attr(scope_off, allow(dead_code))]
pub struct Guard {
    /// The session that recorded the enter, or 0 if none did.
    epoch: u64,
    region: Region,
    same_thread: PhantomData<*const ()>,
}

impl Guard {
    /// Times nothing.
    pub(crate) const IDLE: Self = Self {
        epoch: 0,
        region: Region(UNREGISTERED),
        same_thread: PhantomData,
    };

    /// Ends the call now.
    #[inline(always)]
    pub fn stop(self) {}

    /// Ends the call, and begins one of `region` in its place.
    #[inline(always)]
    pub fn restart(&mut self, region: Region) {
        *self = Self::IDLE;
        *self = region.enter();
    }
}

#[cfg(not(scope_off))]
impl Drop for Guard {
    #[inline(always)]
    fn drop(&mut self) {
        if self.epoch != 0 {
            thread::exit(self.epoch, self.region.0);
        }
    }
}
