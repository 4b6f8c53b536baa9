//! What each thread remembers of the session, so that a call takes no lock.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::{Ordering::SeqCst, compiler_fence};

use scope::{Region, internal};
use scope_trace::os::{Caller, caller, interrupted_allocator};

use crate::handles::{self, Handle};
use crate::names::Names;
use crate::reentry::enter;
use crate::site::{Cache, Site};
use crate::slot::{Slot, Step, Verdict};
use crate::status::{Fault, Result};

/// Room for the regions that a signal handler may yet name.
const SPARE_SLOTS: usize = 256;

thread_local! {
    // Having no destructor, it costs no check to reach, and still works in an exit handler.
    static THREAD: ManuallyDrop<Guarded> = const {
        ManuallyDrop::new(Guarded { open_for: Cell::new(0), thread: UnsafeCell::new(Thread::new()) })
    };
    static FAREWELL: Farewell = const { Farewell };
}

struct Guarded {
    /// The thread's epoch, or 0 while it is being changed.
    open_for: Cell<u64>,
    thread: UnsafeCell<Thread>,
}

/// A signal handler can change this between two instructions of [`step`] or [`cached`]. So the
/// slots and the cache are never freed or moved from a handler that will return.
pub(crate) struct Thread {
    /// The session that the rest belongs to, or 0.
    epoch: u64,
    /// One for each handle, as of the thread's last look at the table.
    pub(crate) slots: Vec<Slot>,
    pub(crate) cache: Cache,
    pub(crate) names: Names,
}

impl Thread {
    const fn new() -> Self {
        Self {
            epoch: 0,
            slots: Vec::new(),
            cache: Cache::new(),
            names: Names::new(),
        }
    }

    fn begin_session(&mut self, epoch: u64) -> Result {
        // The C library aborts if it has no memory to note a thread's destructor.
        if !internal::can_allocate(4096) {
            return Err(Fault::NoMemory.dropping_call("not enough memory for this thread"));
        }
        will_be_freed();
        self.slots.clear();
        self.slots.try_reserve(SPARE_SLOTS)?;
        self.cache.clear();
        (self.epoch, self.names) = (epoch, Names::new());
        Ok(())
    }
}

/// Makes room for `count` more of a thread's slots.
pub(crate) fn reserve(slots: &mut Vec<Slot>, count: usize) -> Result {
    if slots.capacity() - slots.len() >= count {
        return Ok(());
    }
    if caller() == Caller::Handler {
        return Err(Fault::NoMemory.dropping_call("a signal handler met too many new regions"));
    }
    Ok(slots.try_reserve(count + SPARE_SLOTS)?)
}

/// Takes a `step` on the slot of `handle`, if the thread already has one in the session of `epoch`.
#[inline(always)]
pub(crate) fn step(epoch: u64, handle: Handle, step: Step) -> Option<Region> {
    // SAFETY: a step only counts.
    let slots = &unsafe { peek(epoch) }?.slots;
    slots.get(handles::index(handle))?.take(step)
}

/// Has the slot of `handle` [admit](Slot::admit) a begin, if the thread already has one.
pub(crate) fn admit(epoch: u64, handle: Handle, stack: usize) -> Option<(Region, Verdict)> {
    // SAFETY: admitting only counts.
    let slots = &unsafe { peek(epoch) }?.slots;
    Some(slots.get(handles::index(handle))?.admit(stack))
}

/// The handle that the thread last found for `site`.
#[inline(always)]
pub(crate) fn cached(epoch: u64, site: Site) -> Option<Handle> {
    // SAFETY: looking into the cache only compares.
    unsafe { peek(epoch) }?.cache.get(site)
}

/// Puts a place that the thread has met before back in its cache, with no system call.
pub(crate) fn recall(epoch: u64, site: Site) -> Option<Handle> {
    let recall = |thread: &mut Thread| {
        let handle = thread.names.noted(site).filter(|_| thread.epoch == epoch)?;
        thread.cache.set(site, handle);
        Some(handle)
    };
    // SAFETY: brief work keeps all other changes out.
    internal::briefly(|| unsafe { change(recall) })?
}

/// The fast way in, which gives up unless the thread already knows the session of `epoch`.
///
/// # Safety
///
/// The reference must be gone before this code calls [`change`], and so before anything
/// allocates: the allocator may be annotated.
#[inline(always)]
unsafe fn peek<'a>(epoch: u64) -> Option<&'a Thread> {
    let thread = THREAD.with(|it| (it.open_for.get() == epoch).then_some(it.thread.get()))?;
    compiler_fence(SeqCst);
    // SAFETY: it lives as long as this thread, and no change is under way.
    Some(unsafe { &*thread })
}

/// # Safety
///
/// No other change is under way on this thread, unless it was abandoned.
unsafe fn change<T>(work: impl FnOnce(&mut Thread) -> T) -> T {
    THREAD.with(|guarded| {
        let was_open = guarded.open_for.take() != 0;
        compiler_fence(SeqCst);
        // SAFETY: as the caller promised, and `peek` now stays out.
        let thread = unsafe { &mut *guarded.thread.get() };
        if !was_open {
            // A signal handler may have jumped out of `recall`, and left half an entry.
            thread.cache.clear();
        }
        let result = work(thread);
        let epoch = thread.epoch;
        compiler_fence(SeqCst);
        guarded.open_for.set(epoch);
        result
    })
}

/// The way in for work that may allocate.
pub(crate) fn update<T>(epoch: u64, work: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
    let update = |thread: &mut Thread| {
        if thread.epoch != epoch {
            thread.begin_session(epoch)?;
        }
        work(thread)
    };
    // SAFETY: `enter` refuses while other work of ours is under way.
    enter(|| unsafe { change(update) })
}

/// Has this thread's memory freed when it ends, unless it is too late for that.
pub(crate) fn will_be_freed() -> bool {
    FAREWELL.try_with(|_| ()).is_ok()
}

/// Frees the memory of a thread that ends.
struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        let free = |thread: &mut Thread| {
            (thread.cache, thread.names) = (Cache::new(), Names::new());
            // An exit handler or a later destructor may yet end a call that is open.
            if thread.slots.iter().all(Slot::is_idle) {
                *thread = Thread::new();
            }
        };
        if !internal::may_hold_lock() {
            // SAFETY: no work of ours is under way.
            internal::unrecorded(|| (!interrupted_allocator()).then(|| unsafe { change(free) }));
        }
    }
}
