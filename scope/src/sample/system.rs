//! The small system calls that sampling rests on.

use std::ptr;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use libc::c_int;

pub(super) use crate::usage::{Tid, this_thread};

/// The signals that we may use, the best first. Both are ignored by default, so one that is left
/// over after an `exec`, or after the program has reset its handlers, does no harm. `SIGPROF` would
/// end the program.
///
/// A handler that the program installs gets our signal until we notice. One for the first only
/// asks for the terminal's size again, whereas PETSc's for the second aborts.
pub(super) const SIGNALS: [c_int; 2] = [libc::SIGWINCH, libc::SIGURG];

/// Whether the eight bytes at `address` can be read. It changes `errno`.
///
/// The kernel copies a signal set before it looks at what to do with it, so with a meaningless
/// request this call only tells a bad address from a good one. Every sandbox allows it.
pub(super) fn is_readable(address: u64) -> bool {
    // SAFETY: the kernel checks the address, and changes nothing.
    let status = unsafe { libc::syscall(libc::SYS_rt_sigprocmask, -1, address, 0, 8) };
    // SAFETY: `errno` is this thread's own.
    status == -1 && unsafe { *libc::__errno_location() } == libc::EINVAL
}

/// Wakes a thread that sleeps on it. Ringing is safe in a signal handler.
#[derive(Debug)]
pub(super) struct Bell(AtomicU32);

impl Bell {
    pub(super) const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub(super) fn ring(&self) {
        if self.0.swap(1, SeqCst) == 0 {
            self.futex(libc::FUTEX_WAKE, i32::MAX, ptr::null());
        }
    }

    /// Returns when it has rung since the last wait, or after `limit`.
    pub(super) fn wait(&self, limit: Duration) {
        let limit = libc::timespec {
            tv_sec: limit.as_secs() as _,
            tv_nsec: limit.subsec_nanos().into(),
        };
        self.futex(libc::FUTEX_WAIT, 0, &raw const limit);
        self.0.store(0, SeqCst);
    }

    fn futex(&self, operation: c_int, value: i32, limit: *const libc::timespec) {
        let operation = operation | libc::FUTEX_PRIVATE_FLAG;
        // SAFETY: the word lives as long as `self`, and `limit` is null or valid.
        unsafe { libc::syscall(libc::SYS_futex, self.0.as_ptr(), operation, value, limit) };
    }
}

/// Pages of our own, which are unmapped when this is dropped.
#[derive(Debug)]
pub(super) struct Pages {
    pub(super) start: *mut u8,
    bytes: usize,
}

// SAFETY: it only owns the mapping. Whoever reads or writes there answers for that.
unsafe impl Send for Pages {}
// SAFETY: as above.
unsafe impl Sync for Pages {}

impl Pages {
    /// Zeroed, and using no memory until they are touched.
    pub(super) fn zeroed(bytes: usize) -> Option<Self> {
        Self::map(bytes, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1)
    }

    pub(super) fn of_descriptor(bytes: usize, descriptor: c_int) -> Option<Self> {
        Self::map(bytes, libc::MAP_SHARED, descriptor)
    }

    fn map(bytes: usize, flags: c_int, descriptor: c_int) -> Option<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel picks an address that nothing uses.
        let start = unsafe { libc::mmap(ptr::null_mut(), bytes, access, flags, descriptor, 0) };
        (start != libc::MAP_FAILED).then(|| Self {
            start: start.cast(),
            bytes,
        })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `map` made, and nothing refers to it any more.
        unsafe { libc::munmap(self.start.cast(), self.bytes) };
    }
}
