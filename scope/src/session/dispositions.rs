//! Puts a handler of ours in front of the application's, and remembers which that was.
//!
//! The application may later install another, which calls the one that it replaced: ours. We may
//! then go in front of that one too. So we have several handlers, and each always passes the signal
//! on to the same one of the application's; a single one would end up calling itself.
#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, c_int, c_void, sigaction, siginfo_t};

const PLACES: usize = 8;

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
/// Ours, each of which knows its place.
pub(super) type Handlers = [Handler; PLACES];

/// What each of our handlers has replaced, for one signal.
pub(super) struct Previous([OnceLock<sigaction>; PLACES]);

impl Previous {
    pub(super) const fn new() -> Self {
        Self([const { OnceLock::new() }; PLACES])
    }

    pub(super) fn at(&self, place: usize) -> Option<&sigaction> {
        self.0[place].get()
    }

    /// Installs one of `ours`, unless one is there. Returns false if all are used up.
    pub(super) fn wrap(&self, signal: c_int, ours: &Handlers) -> bool {
        let mut action = current(signal);
        // The programs that this one starts inherit an ignored signal, as `nohup` and a shell's
        // background jobs expect. They would not inherit a handler.
        let address = action.sa_sigaction;
        if address == SIG_IGN || ours.iter().any(|&ours| ours as usize == address) {
            return true;
        }
        let is_its_place = |place: &OnceLock<sigaction>| {
            let known = place.get_or_init(|| action);
            known.sa_sigaction == address
                && (address == SIG_DFL || known.sa_flags == action.sa_flags)
        };
        let Some(place) = self.0.iter().position(is_its_place) else {
            return false;
        };
        // The application's handler keeps its mask and flags. Without one, no call is interrupted.
        if address == SIG_DFL {
            action.sa_flags = libc::SA_RESTART;
        }
        // Ours has to outlast the first signal, and does the resetting itself.
        action.sa_flags = action.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO;
        action.sa_sigaction = ours[place] as usize;
        // SAFETY: `action` is valid, and its handler has the type that `SA_SIGINFO` calls for.
        unsafe { sigaction(signal, &raw const action, ptr::null_mut()) };
        true
    }
}

pub(super) fn current(signal: c_int) -> sigaction {
    // SAFETY: a `sigaction` is plain data, and with no new action the call only reads.
    unsafe {
        let mut action = mem::zeroed();
        sigaction(signal, ptr::null(), &raw mut action);
        action
    }
}

pub(super) fn reset(signal: c_int) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::signal(signal, SIG_DFL) };
}

/// Calls the handler of `action` as the kernel would.
///
/// # Safety
///
/// `action` has a handler, and the arguments are those that ours was given.
pub(super) unsafe fn call(
    action: &sigaction,
    signal: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    // SAFETY: the address is called with the type that its flags declare.
    unsafe {
        match action.sa_flags & libc::SA_SIGINFO {
            0 => mem::transmute::<usize, extern "C" fn(c_int)>(action.sa_sigaction)(signal),
            _ => mem::transmute::<usize, Handler>(action.sa_sigaction)(signal, info, context),
        }
    }
}
