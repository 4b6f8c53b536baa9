//! What each thread remembers of the session, so that a call takes no lock.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use scope::{Region, internal};

use crate::handles::{self, Handle};
use crate::named::{Names, Place, Side};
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
    pub(crate) names: Names,
}

impl Thread {
    const fn new(epoch: u64) -> Self {
        Self {
            epoch,
            slots: Vec::new(),
            names: Names::new(),
        }
    }
}

/// Takes a `step` on the slot of `handle`, if the thread already has one in the session of `epoch`.
#[inline(always)]
pub(crate) fn step(epoch: u64, handle: Handle, step: Step) -> Option<Region> {
    // SAFETY: a step only counts.
    unsafe {
        peek(epoch, |thread| {
            thread.slots.get(handles::index(handle))?.take(step)
        })
    }
}

/// The handle of a name that the thread has already used at this place.
#[inline(always)]
pub(crate) fn recall(epoch: u64, spelling: &[u8], place: Place, side: Side) -> Option<Handle> {
    // SAFETY: it only searches.
    unsafe { peek(epoch, |thread| thread.names.recall(spelling, place, side)) }
}

/// The fast way in, which gives up unless the thread already knows the session of `epoch`.
///
/// # Safety
///
/// `work` must not reach [`update`], and so must not allocate: the allocator may be annotated.
#[inline(always)]
unsafe fn peek<T>(epoch: u64, work: impl FnOnce(&Thread) -> Option<T>) -> Option<T> {
    // `with` is not inlined around a large closure.
    let cell = THREAD.with(|thread| &raw const **thread);
    // SAFETY: the cell lives as long as this thread, and only `update` and the thread's end borrow
    // it mutably. Counting the borrow would put two stores on the hot path.
    let thread = unsafe { (*cell).try_borrow_unguarded() }.ok()?;
    if thread.epoch == epoch {
        work(thread)
    } else {
        None
    }
}

/// The way in for work that may allocate. To an annotation that this reaches, in a wrapper of
/// `malloc` say, there is no session.
pub(crate) fn update<T>(epoch: u64, work: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
    if internal::is_inside() {
        return Err(Fault::inactive());
    }
    internal::unrecorded(|| {
        THREAD.with(|thread| {
            let mut thread = thread.try_borrow_mut().map_err(|_| Fault::inactive())?;
            if thread.epoch != epoch {
                *thread = Thread::new(epoch);
                let _ = FAREWELL.try_with(|_| ());
            }
            work(&mut thread)
        })
    })
}

/// Frees the memory of a thread that ends.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = internal::unrecorded(|| {
            THREAD.with(|thread| {
                let mut thread = thread.try_borrow_mut().ok()?;
                thread.names = Names::new();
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
