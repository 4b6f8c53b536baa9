//! Keeps the profiler from measuring its own work, and from being entered twice on one thread.

use scope::internal;

use crate::status::{Fault, Result};

/// There is no session for a call from within the profiler's own code, which may hold a lock.
/// Such calls come from a wrapper of `malloc` or a signal handler.
pub(crate) fn check_outside() -> Result {
    if internal::is_inside() {
        return Err(Fault::inactive());
    }
    Ok(())
}

/// Runs our own slow work without a trace: no call is recorded, and `errno` stays as it was.
pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
    internal::keeping_errno(|| internal::unrecorded(work))
}
