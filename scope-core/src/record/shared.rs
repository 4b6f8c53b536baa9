//! Lends a thread what all threads share: the registry and the ledger.

use scope_trace::log::Ledger;
use scope_trace::os;

use super::active::{ACTIVE, epoch};
use super::inside::{briefly, may_hold_lock, unrecorded};
use super::local::LOCAL;
use super::registry::{self, REGISTRY, Registry};

/// Lends out the ledger of the active recording [`briefly`], with the time in order with this
/// thread's calls. The time is read under the ledger's lock, so no thread has folded beyond it.
#[inline]
pub fn with_ledger<T>(work: impl FnOnce(&mut Ledger, &dyn Fn() -> i64) -> T) -> Option<T> {
    if epoch() == 0 {
        return None;
    }
    let now = || LOCAL.with(|local| local.cursor.now_ns());
    briefly(|| Some(ACTIVE.write().as_ref()?.book.ledger(|it| work(it, &now))))?
}

/// Lends out the registry, unless this thread may be holding it already, or cannot allocate.
pub fn with_registry<T>(work: impl FnOnce(&mut Registry) -> T) -> Option<T> {
    if may_hold_lock() {
        return None;
    }
    unrecorded(|| (!os::interrupted_allocator()).then(|| work(&mut registry::lock())))
}

/// The region of this name, if it is known to start on that line. It makes no system call.
pub(crate) fn known_region(name: &str, file: &str, line: u32) -> Option<u32> {
    briefly(|| REGISTRY.write().find(name, file, line))?
}
