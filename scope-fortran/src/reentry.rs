//! Keeps the profiler from being entered twice on one thread, and out of a busy allocator.

use scope::internal;
use scope_trace::os::interrupted_allocator;

use crate::status::{Fault, Result};

/// Runs the slow work of an annotation, [unrecorded](internal::unrecorded).
///
/// There is no session for a call from within the profiler's own code, which may hold a lock, nor
/// for one from within `malloc`. Such calls come from a signal handler or a wrapper of `malloc`.
pub(crate) fn enter<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    if internal::may_hold_lock() {
        return Err(Fault::inactive());
    }
    internal::unrecorded(|| match interrupted_allocator() {
        true => Err(Fault::inactive()),
        false => work(),
    })
}
