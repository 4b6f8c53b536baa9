//! Holds signals back for a while.

/// While it lives, signals for this thread wait. Those that report a fault cannot.
#[derive(Debug)]
pub struct BlockedSignals {
    #[cfg(unix)]
    previous: libc::sigset_t,
}

#[cfg(unix)]
impl BlockedSignals {
    /// Blocks them.
    pub fn here() -> Self {
        use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};

        Self::all_but(&[SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP])
    }

    /// Blocks those of faults too, for a new thread to inherit: they can also be sent by `kill`.
    pub fn with_faults() -> Self {
        Self::all_but(&[])
    }

    #[inline]
    fn all_but(faults: &[libc::c_int]) -> Self {
        // SAFETY: the sets are plain integers, in valid places.
        unsafe {
            let (mut all, mut previous) = (std::mem::zeroed(), std::mem::zeroed());
            libc::sigfillset(&raw mut all);
            for &fault in faults {
                libc::sigdelset(&raw mut all, fault);
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &raw const all, &raw mut previous);
            Self { previous }
        }
    }

    /// The first 32 signals of the program's own mask, as bits.
    pub(super) fn previous(&self) -> u32 {
        // SAFETY: a set is an array of integers, at least this large and this aligned.
        unsafe { (&raw const self.previous).cast::<u32>().read() }
    }
}

#[cfg(unix)]
impl Drop for BlockedSignals {
    fn drop(&mut self) {
        let previous = &raw const self.previous;
        // SAFETY: the set is valid to read.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, previous, std::ptr::null_mut()) };
    }
}

#[cfg(not(unix))]
impl BlockedSignals {
    /// There are none to block.
    pub fn here() -> Self {
        Self {}
    }

    pub(super) fn previous(&self) -> u32 {
        0
    }
}
