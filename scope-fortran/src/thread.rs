//! What each thread remembers of the session, so that a call takes no lock.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use scope::internal;

use crate::calls::Slot;
use crate::named::Names;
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

/// The fast way in, which gives up unless the thread already knows the session of `epoch`.
#[inline(always)]
pub(crate) fn peek<T>(epoch: u64, work: impl FnOnce(&mut Thread) -> Option<T>) -> Option<T> {
    THREAD.with(|thread| {
        let mut thread = thread.try_borrow_mut().ok()?;
        if thread.epoch == epoch {
            work(&mut thread)
        } else {
            None
        }
    })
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
