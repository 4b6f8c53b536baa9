//! A lock that knows which thread has it.
//!
//! Work that is too short to block signals for can be left by a handler that calls `exit` or
//! `longjmp`. The standard library's locks would then stay taken for ever.

use std::cell::UnsafeCell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

/// A reader-writer lock, whose waiters poll.
#[derive(Default)]
pub struct Latch<T> {
    /// The thread that writes, or waits for the readers to leave; or 0.
    writer: AtomicUsize,
    readers: AtomicUsize,
    value: UnsafeCell<T>,
}

// SAFETY: it lends out the value as `RwLock` does.
unsafe impl<T: Send + Sync> Sync for Latch<T> {}

/// A profiler must not spread panics, so a latch is taken after one as if there had been none.
impl<T> std::panic::RefUnwindSafe for Latch<T> {}

/// The right to change what a [`Latch`] holds.
#[derive(Debug)]
pub struct Writing<'a, T>(&'a Latch<T>);

/// The right to read it.
#[derive(Debug)]
pub struct Reading<'a, T>(&'a Latch<T>);

impl<T> Latch<T> {
    /// One that is free.
    pub const fn new(value: T) -> Self {
        Self {
            writer: AtomicUsize::new(0),
            readers: AtomicUsize::new(0),
            value: UnsafeCell::new(value),
        }
    }

    /// Takes it for this thread alone.
    #[inline]
    pub fn write(&self) -> Writing<'_, T> {
        let take = || {
            self.writer
                .compare_exchange(0, this_thread(), SeqCst, Relaxed)
        };
        wait_until(|| take().is_ok());
        wait_until(|| self.readers.load(SeqCst) == 0);
        Writing(self)
    }

    /// Takes it along with other readers. A reader that is abandoned cannot be released.
    pub fn read(&self) -> Reading<'_, T> {
        loop {
            wait_until(|| self.writer.load(Relaxed) == 0);
            self.readers.fetch_add(1, SeqCst);
            let reading = Reading(self);
            if self.writer.load(SeqCst) == 0 {
                return reading;
            }
        }
    }

    /// Frees it, if this thread has it for writing.
    ///
    /// # Safety
    ///
    /// The code that took it never runs again, and has left the value whole.
    pub unsafe fn release_abandoned(&self) {
        let _ = (self.writer).compare_exchange(this_thread(), 0, Release, Relaxed);
    }
}

#[inline]
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

#[inline]
fn wait_until(is_done: impl Fn() -> bool) {
    let mut tries = 0_u32;
    while !is_done() {
        pause(tries);
        tries = tries.saturating_add(1);
    }
}

#[cold]
fn pause(tries: u32) {
    match tries {
        #[cfg(scope_loom)]
        0..u32::MAX => loom::thread::yield_now(),
        ..100 => std::hint::spin_loop(),
        100..120 => std::thread::yield_now(),
        // Sleeping is a cancellation point.
        _ => super::shield::shielded(|| std::thread::sleep(std::time::Duration::from_micros(20))),
    }
}

impl<T> fmt::Debug for Latch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Latch").finish_non_exhaustive()
    }
}

impl<T> Deref for Reading<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: no writer gets past `write` while a reader is counted.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> Drop for Reading<'_, T> {
    fn drop(&mut self) {
        self.0.readers.fetch_sub(1, Release);
    }
}

impl<T> Deref for Writing<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: there is no other writer, and no reader.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Writing<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Writing<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.writer.store(0, Release);
    }
}

#[cfg(all(test, not(scope_loom)))]
mod tests {
    use super::*;

    #[test]
    fn readers_never_see_half_of_a_change_and_no_change_is_lost() {
        let latch = Latch::new([0; 2]);
        let take_turns = || {
            for _ in 0..20_000 {
                latch.write().iter_mut().for_each(|count| *count += 1);
                let counts = latch.read();
                assert_eq!(counts[0], counts[1]);
            }
        };
        std::thread::scope(|threads| (0..3).for_each(|_| _ = threads.spawn(take_turns)));
        assert_eq!(*latch.read(), [60_000; 2]);
    }

    #[test]
    fn only_the_thread_that_abandoned_it_releases_it() {
        let latch = Latch::new(());
        std::mem::forget(latch.write());
        // SAFETY: the guard is gone.
        let release = || unsafe { latch.release_abandoned() };
        std::thread::scope(|threads| _ = threads.spawn(release));
        assert_ne!(latch.writer.load(Relaxed), 0);
        release();
        assert_eq!(latch.writer.load(Relaxed), 0);
    }
}
