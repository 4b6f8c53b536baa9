//! What each thread remembers of the session, so that a call takes no lock.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use scope::{Region, internal};

use crate::handles::{self, Handle};
use crate::names::Names;
use crate::reentry::{aside, check_outside};
use crate::site::{Cache, Site};
use crate::slot::{Slot, Step};
use crate::status::{Fault, Result};

thread_local! {
    // Having no destructor, it costs no check to reach, and still works in an exit handler.
    static THREAD: ManuallyDrop<RefCell<Thread>> =
        const { ManuallyDrop::new(RefCell::new(Thread::new(0))) };
    static FAREWELL: Farewell = const { Farewell };
}

pub(crate) struct Thread {
    /// The session that the rest belongs to, or 0.
    epoch: u64,
    /// One for each handle, as of the thread's last look at the table.
    pub(crate) slots: Vec<Slot>,
    pub(crate) cache: Cache,
    pub(crate) names: Names,
}

impl Thread {
    const fn new(epoch: u64) -> Self {
        Self {
            epoch,
            slots: Vec::new(),
            cache: Cache::new(),
            names: Names::new(),
        }
    }
}

/// Takes a `step` on the slot of `handle`, if the thread already has one in the session of `epoch`.
#[inline(always)]
pub(crate) fn step(epoch: u64, handle: Handle, step: Step) -> Option<Region> {
    // SAFETY: a step only counts.
    let slots = &unsafe { peek(epoch) }?.slots;
    slots.get(handles::index(handle))?.take(step)
}

/// The handle that the thread last found for `site`.
#[inline(always)]
pub(crate) fn cached(epoch: u64, site: Site) -> Option<Handle> {
    // SAFETY: looking into the cache only compares.
    unsafe { peek(epoch) }?.cache.get(site)
}

/// The fast way in, which gives up unless the thread already knows the session of `epoch`.
///
/// # Safety
///
/// The reference must be gone before the next [`update`], and so before anything allocates: the
/// allocator may be annotated.
#[inline(always)]
unsafe fn peek<'a>(epoch: u64) -> Option<&'a Thread> {
    let cell = THREAD.with(|thread| &raw const **thread);
    // SAFETY: the cell lives as long as this thread, and only `update` and the thread's end borrow
    // it mutably. Counting the borrow would put two stores on the hot path.
    let thread = unsafe { (*cell).try_borrow_unguarded() }.ok()?;
    (thread.epoch == epoch).then_some(thread)
}

/// The way in for work that may allocate.
pub(crate) fn update<T>(epoch: u64, work: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
    check_outside()?;
    aside(|| {
        THREAD.with(|thread| {
            let mut thread = thread.try_borrow_mut().map_err(|_| Fault::inactive())?;
            if thread.epoch != epoch {
                // The C library aborts if it has no memory to note a thread's destructor.
                if !internal::can_allocate(4096) {
                    return Err(Fault::NoMemory.dropping_call("not enough memory for this thread"));
                }
                *thread = Thread::new(epoch);
                will_be_freed();
            }
            work(&mut thread)
        })
    })
}

/// Has this thread's memory freed when it ends, unless it is too late for that.
pub(crate) fn will_be_freed() -> bool {
    FAREWELL.try_with(|_| ()).is_ok()
}

/// Frees the memory of a thread that ends.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = internal::unrecorded(|| {
            THREAD.with(|thread| {
                let mut thread = thread.try_borrow_mut().ok()?;
                (thread.cache, thread.names) = (Cache::new(), Names::new());
                // An exit handler or a later destructor may yet end a call that is open.
                thread
                    .slots
                    .iter()
                    .all(Slot::is_idle)
                    .then(|| *thread = Thread::new(0))
            })
        });
    }
}
