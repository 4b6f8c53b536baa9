//! The parallel regions that a thread has begun and not ended.
//!
//! Thread-locals are carved out of every thread's stack, which may be as small as 16 KiB. So only
//! the outermost region lies there, and the rare nested ones are on the heap.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

/// Regions that are nested deeper count as work of the one around them.
const MOST_NESTED: usize = 7;

pub(super) struct Levels<T> {
    depth: Cell<usize>,
    outermost: Cell<MaybeUninit<T>>,
    /// Room for [`MOST_NESTED`] more while the depth is over 1, unless memory has run out.
    nested: Cell<*mut T>,
}

impl<T: Copy> Levels<T> {
    pub(super) const fn new() -> Self {
        Self {
            depth: Cell::new(0),
            outermost: Cell::new(MaybeUninit::uninit()),
            nested: Cell::new(ptr::null_mut()),
        }
    }

    /// Goes one level deeper. If there is room for it, returns where it stays until [`Self::pop`].
    #[inline(always)]
    pub(super) fn push(&self, level: impl FnOnce() -> T) -> Option<NonNull<T>> {
        if self.depth.replace(self.depth.get() + 1) == 1 {
            // SAFETY: it takes any size.
            let room = unsafe { libc::malloc(MOST_NESTED * size_of::<T>()) };
            self.nested.set(room.cast());
        }
        // SAFETY: the place is ours, and nobody has been told of it yet.
        (self.innermost()).inspect(|place| unsafe { place.write(level()) })
    }

    /// Leaves the innermost level, and lends it to `end` if there was room for it.
    #[inline(always)]
    pub(super) fn pop(&self, end: impl FnOnce(&T)) {
        if let Some(place) = self.innermost() {
            // SAFETY: `push` has filled it.
            end(unsafe { place.as_ref() });
        }
        if self.depth.replace(self.depth.get().saturating_sub(1)) == 2 {
            // SAFETY: it is null or came from `malloc`, and its last level has just ended.
            unsafe { libc::free(self.nested.replace(ptr::null_mut()).cast()) };
        }
    }

    /// Whether the thread is in a level that there was no room for.
    #[inline(always)]
    pub(super) fn is_too_deep(&self) -> bool {
        self.depth.get() > 1 && self.innermost().is_none()
    }

    #[inline(always)]
    fn innermost(&self) -> Option<NonNull<T>> {
        match self.depth.get().checked_sub(1)? {
            0 => NonNull::new(self.outermost.as_ptr().cast()),
            // SAFETY: the room has that many places.
            n @ ..=MOST_NESTED => Some(unsafe { NonNull::new(self.nested.get())?.add(n - 1) }),
            _ => None,
        }
    }
}
