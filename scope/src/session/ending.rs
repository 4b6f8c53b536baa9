//! Notices a save or an exit in a signal handler: its run is half done.
#![allow(unsafe_code)]

use scope_core::record::thread;
use scope_trace::Ended;
use scope_trace::os::{Caller, caller};

/// `how`, unless this thread is in a handler. Call it outside unrecorded work, where the signal
/// mask is the program's.
pub(super) fn or_signal(how: Ended) -> Ended {
    match thread::unrecorded(caller) {
        Caller::Handler | Caller::HandlerInAllocator => Ended::Signal,
        // The mask is the weaker evidence: with `SA_NODEFER` it shows nothing, and that is what
        // `signal` asks for in a program built with `-std=c99`.
        #[cfg(unix)]
        Caller::Unknown if !scope_trace::os::is_shielded() && unix::has_mask_of_handler() => {
            Ended::Signal
        }
        _ => how,
    }
}

#[cfg(unix)]
mod unix {
    use std::{mem, ptr};

    use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, c_int};

    /// Those that users and schedulers stop a job with.
    const STOPPING: [c_int; 8] = [
        SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2,
    ];

    /// While a handler runs, its signal and those of its mask are blocked. A thread that blocks
    /// more than that, as workers do, is taken to have done so itself.
    pub(super) fn has_mask_of_handler() -> bool {
        // SAFETY: the sets and actions are plain data, and with no new ones the calls only read.
        unsafe {
            let mut mask: libc::sigset_t = mem::zeroed();
            libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &raw mut mask);
            let has = |set: &libc::sigset_t, signal| libc::sigismember(set, signal) == 1;
            let blocked = || STOPPING.into_iter().filter(|&signal| has(&mask, signal));
            blocked().any(|signal| {
                let mut action: libc::sigaction = mem::zeroed();
                libc::sigaction(signal, ptr::null(), &raw mut action);
                !matches!(action.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN)
                    && blocked().all(|other| other == signal || has(&action.sa_mask, other))
            })
        }
    }
}
