//! The process's one tracker, shared by its threads.
//!
//! Everything here is inlined, because copying a message from one stack frame to the next costs as
//! much as all the bookkeeping.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use scope_trace::sync::Unpoisoned;

use crate::tracker::Tracker;

/// Set in `MPI_Init`.
static SHARED: OnceLock<Shared> = OnceLock::new();
/// A copy of [`Tracker::ticket`], so that a polling call that completes nothing takes no lock.
static TICKET: AtomicU64 = AtomicU64::new(0);

struct Shared {
    /// Only for `MPI_THREAD_MULTIPLE`. Taking it waits for the log's stores to reach the cache.
    lock: Option<Mutex<()>>,
    tracker: UnsafeCell<Tracker>,
}

// SAFETY: `with_tracker` lets one thread at a time reach the tracker, and no `Rc` leaves it.
unsafe impl Sync for Shared {}
// SAFETY: as above.
unsafe impl Send for Shared {}

/// # Safety
///
/// Unless `is_concurrent`, no two threads may ever be in [`with_tracker`] at once.
pub unsafe fn open(is_concurrent: bool) {
    SHARED.get_or_init(|| Shared {
        lock: is_concurrent.then(Mutex::default),
        tracker: UnsafeCell::default(),
    });
}

#[inline(always)]
pub fn ticket() -> u64 {
    TICKET.load(Relaxed)
}

/// Does nothing before `MPI_Init`. `work` must not get here again. It may call MPI, since a wrapper
/// that is reached from inside another runs no hooks.
#[inline(always)]
pub fn with_tracker(work: impl FnOnce(&mut Tracker)) {
    let Some(shared) = SHARED.get() else { return };
    let lock = shared.lock.as_ref();
    let _alone = lock.map(|lock| lock.lock().unpoisoned());
    // SAFETY: this thread holds the lock or, as `open` was promised, needs none.
    let tracker = unsafe { &mut *shared.tracker.get() };
    work(tracker);
    TICKET.store(tracker.ticket(), Relaxed);
}
