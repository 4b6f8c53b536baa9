//! Saves a snapshot on `SIGTERM`, `SIGINT` and `SIGUSR1`, and then lets the signal take its course.
//!
//! A handler can do next to nothing, so it wakes a thread and waits for that to save. The handler
//! is our own, not a library's, because the snapshot must come before the application's handler,
//! which may well end the process.
//!
//! If the signal has interrupted code that holds a lock, ours or the allocator's, the saving would
//! wait for that lock. The handler then returns at once, and the signal is sent again afterwards.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};
use std::thread::Thread;
use std::time::{Duration, Instant};
use std::{io, ptr};

use libc::{SIG_DFL, SIGINT, SIGTERM, SIGUSR1, c_int, c_void, siginfo_t};
use scope_core::record::thread;
use scope_trace::os::{KeepErrno, interrupted_allocator, shielded};

use super::dispositions::{self, Previous};
use crate::error::warn;
use crate::helper;

/// The interrupted thread may hold a lock that we do not know of.
const PATIENCE: Duration = Duration::from_secs(20);

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
/// The thread that saves, and the process that it runs in.
static SAVER: AtomicPtr<Thread> = AtomicPtr::new(ptr::null_mut());
static SAVER_PID: AtomicU32 = AtomicU32::new(0);
/// How many snapshots have been asked for, and how many of those requests are answered.
static ASKED: AtomicU64 = AtomicU64::new(0);
static ANSWERED: AtomicU64 = AtomicU64::new(0);
/// Whether one of the open requests came from a signal that is meant to end the process.
static IS_ENDING: AtomicBool = AtomicBool::new(false);
static SIGNALS: [Signal; 3] = [
    Signal::new(SIGTERM),
    Signal::new(SIGINT),
    Signal::new(SIGUSR1),
];

struct Signal {
    number: c_int,
    previous: Previous,
    /// It is to be sent again after the next snapshot, or has been.
    must_resend: AtomicBool,
    is_resent: AtomicBool,
    /// What the first sending said of its sender, for the application's handler.
    sender: [AtomicU64; size_of::<siginfo_t>() / 8],
}

impl Signal {
    const fn new(number: c_int) -> Self {
        Self {
            number,
            previous: Previous::new(),
            must_resend: AtomicBool::new(false),
            is_resent: AtomicBool::new(false),
            sender: [const { AtomicU64::new(0) }; size_of::<siginfo_t>() / 8],
        }
    }

    /// Puts our handler in front of whatever the application has.
    fn install(&self) -> bool {
        self.previous.wrap(self.number, &HANDLERS)
    }
}

/// Has `save` called on each signal, or with nothing stops that. It is told whether the signal is
/// one that ends a process. The caller is unrecorded.
///
/// The handlers stay once installed. While they are off, they only pass each signal on.
pub(super) fn enable(save: Option<fn(bool)>) {
    let (is_on, started) = (save.is_some(), save.map_or(Ok(()), start_saver));
    IS_ENABLED.store(is_on && started.is_ok(), SeqCst);
    match started {
        Ok(()) if is_on => {
            for Signal { number, .. } in SIGNALS.iter().filter(|signal| !signal.install()) {
                warn(format_args!(
                    "signal {number} saves no snapshot: it has had too many handlers"
                ));
            }
        }
        Ok(()) => {}
        Err(error) => warn(format_args!("cannot save snapshots on signals: {error}")),
    }
}

/// Returns once no signal is waiting for its snapshot, or has waited too long.
pub(super) fn wait_for_snapshots() {
    let (start, asked) = (Instant::now(), ASKED.load(SeqCst));
    while saver().is_some() && ANSWERED.load(SeqCst) < asked && start.elapsed() < PATIENCE {
        shielded(|| std::thread::sleep(Duration::from_millis(1)));
    }
}

fn saver() -> Option<&'static Thread> {
    let is_ours = SAVER_PID.load(SeqCst) == std::process::id();
    // SAFETY: it is null, or has been leaked.
    is_ours.then(|| unsafe { SAVER.load(SeqCst).as_ref() })?
}

fn start_saver(save: fn(bool)) -> io::Result<()> {
    if saver().is_none() {
        ANSWERED.store(ASKED.load(SeqCst), SeqCst);
        let saver = helper::spawn("scope-signals", move || serve(save))?
            .thread()
            .clone();
        SAVER.store(Box::into_raw(Box::new(saver)), SeqCst);
        SAVER_PID.store(std::process::id(), SeqCst);
    }
    Ok(())
}

fn serve(save: fn(bool)) {
    while helper::has_company() {
        let asked = ASKED.load(SeqCst);
        if asked == ANSWERED.load(SeqCst) {
            std::thread::park_timeout(Duration::from_secs(1));
            continue;
        }
        thread::settle_dropped();
        save(IS_ENDING.swap(false, SeqCst));
        for signal in SIGNALS
            .iter()
            .filter(|it| it.must_resend.swap(false, SeqCst))
        {
            signal.is_resent.store(true, SeqCst);
            // SAFETY: the calls take no pointers.
            unsafe { libc::kill(libc::getpid(), signal.number) };
        }
        ANSWERED.store(asked, SeqCst);
    }
    SAVER_PID.store(0, SeqCst);
}

static HANDLERS: dispositions::Handlers = [
    handler::<0>,
    handler::<1>,
    handler::<2>,
    handler::<3>,
    handler::<4>,
    handler::<5>,
    handler::<6>,
    handler::<7>,
];

extern "C" fn handler<const PLACE: usize>(
    number: c_int,
    info: *mut siginfo_t,
    context: *mut c_void,
) {
    if let Some(signal) = SIGNALS.iter().find(|signal| signal.number == number) {
        handle(signal, PLACE, info, context);
    }
}

fn handle(signal: &Signal, place: usize, info: *mut siginfo_t, context: *mut c_void) {
    let _errno = KeepErrno::here();
    let Some(previous) = signal.previous.at(place) else {
        return;
    };
    // If not, the application installed its handler after ours, and has called ours from it.
    let outermost = dispositions::current(signal.number).sa_sigaction;
    let is_outermost = outermost == HANDLERS[place] as usize;
    let has_snapshot = !is_outermost && HANDLERS.iter().any(|&it| it as usize == outermost);
    let is_resent = signal.is_resent.swap(false, SeqCst);
    let saver = saver().filter(|_| IS_ENABLED.load(SeqCst));
    let words = info.cast::<u64>();

    if let Some(saver) = saver.filter(|_| !is_resent && !has_snapshot) {
        let is_in_the_way = thread::may_hold_lock() || shielded(interrupted_allocator);
        let must_resend = is_in_the_way && is_outermost;
        if must_resend {
            for (at, word) in signal.sender.iter().enumerate() {
                // SAFETY: the kernel called this handler, with a whole `siginfo_t`.
                word.store(unsafe { words.add(at).read_unaligned() }, SeqCst);
            }
            signal.must_resend.store(true, SeqCst);
        }
        IS_ENDING.fetch_or(signal.number != SIGUSR1, SeqCst);
        ASKED.fetch_add(1, SeqCst);
        saver.unpark();
        match (is_in_the_way, must_resend) {
            (_, true) => return,
            (false, _) => wait_for_snapshots(),
            _ => {}
        }
    } else if is_resent && is_outermost {
        for (at, word) in signal.sender.iter().enumerate() {
            // SAFETY: as above, and that is the handler's to change.
            unsafe { words.add(at).write_unaligned(word.load(SeqCst)) };
        }
    }

    // `SIGUSR1` has no meaning of its own, so there it only asked for the snapshot.
    let is_answered = signal.number == SIGUSR1 && (saver.is_some() || is_resent);
    if previous.sa_sigaction == SIG_DFL {
        if is_outermost && !is_answered {
            dispositions::reset(signal.number);
            // SAFETY: the call takes no pointers.
            unsafe { libc::raise(signal.number) };
        }
        return;
    }
    let stay_in_front = || is_outermost && saver.is_some() && shielded(|| signal.install());
    if is_outermost && previous.sa_flags & libc::SA_RESETHAND != 0 {
        dispositions::reset(signal.number);
        stay_in_front();
    }
    // SAFETY: it is the address of a handler, and these are a handler's arguments.
    unsafe { dispositions::call(previous, signal.number, info, context) };
    // A handler that is reset on delivery commonly installs itself again.
    stay_in_front();
}
