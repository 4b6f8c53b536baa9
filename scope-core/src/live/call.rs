//! Finds a region by its name, and times one call of it.

use std::marker::PhantomData;

use scope_trace::Location;

use crate::record::registry::{Lifetime, UNREGISTERED};
use crate::record::thread;

/// The region of this name, which also gets the caller's line.
#[track_caller]
#[inline]
pub(crate) fn region_named(name: &str) -> u32 {
    match thread::CAN_RECORD {
        true => called_at(name, std::panic::Location::caller()),
        false => UNREGISTERED,
    }
}

fn called_at(name: &str, caller: &std::panic::Location<'_>) -> u32 {
    if let Some(id) = thread::known_region(name, caller.file(), caller.line()) {
        return id;
    }
    let id = thread::with_registry(|registry| {
        let id = registry.intern(name)?;
        if !registry.is_located(id, caller.file(), caller.line()) {
            let mut location = Location::new(caller.file(), Some(caller.line()));
            location.column = Some(caller.column());
            registry.locate(id, location, Lifetime::Process);
        }
        Some(id)
    });
    id.flatten().unwrap_or(UNREGISTERED)
}

#[inline]
pub(crate) fn name_of(region: u32) -> &'static str {
    let name = thread::CAN_RECORD.then(|| thread::with_registry(|registry| registry.name(region)));
    name.flatten().unwrap_or_default()
}

/// The region that `describe` names, or nothing if this thread is inside the profiler or there is
/// no memory. What `describe` does is not recorded.
pub fn region_described<N: AsRef<str>>(
    describe: impl FnOnce() -> (N, Option<Location>),
) -> Option<u32> {
    thread::with_registry(|registry| {
        let (name, location) = describe();
        let id = registry.intern(name.as_ref())?;
        location
            .into_iter()
            .for_each(|at| registry.locate(id, at, Lifetime::Process));
        Some(id)
    })?
}

/// One call, which ends when this is dropped. It stays on its thread.
#[derive(Debug)]
#[cfg_attr(scope_off, allow(dead_code))]
pub struct Call {
    /// The session that recorded the enter, or 0 if none did.
    epoch: u64,
    region: u32,
    same_thread: PhantomData<*const ()>,
}

impl Call {
    /// Times nothing.
    pub const IDLE: Self = Self {
        epoch: 0,
        region: UNREGISTERED,
        same_thread: PhantomData,
    };

    #[inline(always)]
    pub(crate) fn begin(region: u32) -> Self {
        let epoch = thread::epoch();
        if epoch != 0 && thread::enter(epoch, region) {
            Self {
                epoch,
                region,
                same_thread: PhantomData,
            }
        } else {
            Self::IDLE
        }
    }
}

#[cfg(not(scope_off))]
impl Drop for Call {
    #[inline(always)]
    fn drop(&mut self) {
        if self.epoch != 0 {
            thread::exit(self.epoch, self.region);
        }
    }
}
