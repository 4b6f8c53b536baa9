//! Saves a snapshot on `SIGTERM`, `SIGINT` and `SIGUSR1`, and then lets the signal take its course.
//!
//! A handler can do next to nothing, so it wakes a thread and waits for that to save. The handler
//! is our own, not a library's, because the snapshot must come before the application's handler,
//! which may well end the process.
#![allow(unsafe_code)]

use std::io::{self, PipeReader, Read};
use std::os::fd::IntoRawFd;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};
use std::{mem, ptr};

use libc::{SIG_DFL, SIG_IGN, SIGINT, SIGTERM, SIGUSR1, c_int, c_void, siginfo_t};
use scope_core::record::thread;

use crate::error::warn;

const SIGNALS: [c_int; 3] = [SIGTERM, SIGINT, SIGUSR1];
/// The interrupted thread may hold a lock that saving needs, in the allocator say.
const PATIENCE: Duration = Duration::from_secs(20);
/// In a request: send the signal again afterwards.
const RESEND: u8 = 0x80;

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static PREVIOUS: [OnceLock<libc::sigaction>; 3] = [const { OnceLock::new() }; 3];
static IS_RESENT: [AtomicBool; 3] = [const { AtomicBool::new(false) }; 3];
/// The process that the saving thread runs in, and the pipe that wakes it.
static SAVER_PID: AtomicU32 = AtomicU32::new(0);
static REQUESTS: AtomicI32 = AtomicI32::new(-1);
static PENDING: AtomicUsize = AtomicUsize::new(0);

/// Has `save` called on each signal, or with nothing stops that.
///
/// The handlers stay once installed. While they are off, they only pass each signal on.
pub(super) fn enable(save: Option<fn()>) {
    let (is_on, started) = (save.is_some(), save.map_or(Ok(()), start_saver));
    IS_ENABLED.store(is_on && started.is_ok(), SeqCst);
    match started {
        Ok(()) if is_on => (0..SIGNALS.len()).for_each(install),
        Ok(()) => {}
        Err(error) => warn(format_args!("cannot save snapshots on signals: {error}")),
    }
}

/// Returns once no signal is waiting for its snapshot, or has waited too long.
pub(super) fn wait_for_snapshots() {
    let start = Instant::now();
    let is_ours = SAVER_PID.load(SeqCst) == std::process::id();
    while is_ours && PENDING.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn start_saver(save: fn()) -> io::Result<()> {
    if SAVER_PID.load(SeqCst) == std::process::id() {
        return Ok(());
    }
    let (reader, writer) = io::pipe()?;
    let saver = std::thread::Builder::new().name("scope-signals".into());
    // SAFETY: the sets are plain integers, in valid places. The thread inherits the full mask,
    // so it never takes a signal from the application; this thread gets its own mask back.
    unsafe {
        let (mut all, mut own) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut own);
        let spawned = saver.spawn(move || thread::unrecorded(|| serve(reader, save)));
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const own, ptr::null_mut());
        spawned?;
    }
    PENDING.store(0, SeqCst);
    REQUESTS.store(writer.into_raw_fd(), SeqCst);
    SAVER_PID.store(std::process::id(), SeqCst);
    Ok(())
}

fn serve(mut requests: PipeReader, save: fn()) {
    let mut request = [0];
    while requests.read_exact(&mut request).is_ok() {
        save();
        if request[0] & RESEND != 0 {
            let index = usize::from(request[0] & !RESEND);
            IS_RESENT[index].store(true, SeqCst);
            // SAFETY: the calls take no pointers.
            unsafe { libc::kill(libc::getpid(), SIGNALS[index]) };
        }
        PENDING.fetch_sub(1, SeqCst);
    }
}

fn disposition(signal: c_int) -> libc::sigaction {
    // SAFETY: a `sigaction` is plain data, and with no new action the call only reads.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action
    }
}

fn install(index: usize) {
    let mut action = disposition(SIGNALS[index]);
    // A shell shields background jobs from Ctrl-C this way. The programs that this one starts
    // inherit that, and would not inherit a handler.
    let is_shielded = SIGNALS[index] == SIGINT && action.sa_sigaction == SIG_IGN;
    if is_shielded || PREVIOUS[index].set(action).is_err() {
        return;
    }
    // The application's handler keeps its mask and flags. Without one, no call is interrupted.
    if matches!(action.sa_sigaction, SIG_DFL | SIG_IGN) {
        action.sa_flags = libc::SA_RESTART;
    }
    action.sa_flags |= libc::SA_SIGINFO;
    action.sa_sigaction = handle as Handler as usize;
    // SAFETY: `action` is valid, and its handler has the type that `SA_SIGINFO` calls for.
    unsafe { libc::sigaction(SIGNALS[index], &raw const action, ptr::null_mut()) };
}

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let _errno = scope_core::os::KeepErrno::here();
    let Some(index) = SIGNALS.iter().position(|&known| known == signal) else {
        return;
    };
    let Some(previous) = PREVIOUS[index].get() else {
        return;
    };
    // If not, the application installed its handler after ours, and has called ours from it.
    let is_outermost = disposition(signal).sa_sigaction == handle as Handler as usize;
    let is_resent = IS_RESENT[index].swap(false, SeqCst);
    let is_enabled = IS_ENABLED.load(SeqCst);

    if is_enabled && !is_resent {
        // This thread may hold a lock that saving needs. It has to go on first.
        let must_resend = thread::is_inside() && is_outermost;
        let request = index as u8 | if must_resend { RESEND } else { 0 };
        PENDING.fetch_add(1, SeqCst);
        // SAFETY: `request` is one readable byte.
        if unsafe { libc::write(REQUESTS.load(SeqCst), (&raw const request).cast(), 1) } != 1 {
            PENDING.fetch_sub(1, SeqCst);
        } else if must_resend {
            return;
        } else if !thread::is_inside() {
            wait_for_snapshots();
        }
    }

    // `SIGUSR1` has no meaning of its own, so there it only asked for the snapshot.
    let is_answered = signal == SIGUSR1 && (is_enabled || is_resent);
    // SAFETY: a handler's address is called with the type that its flags declare. The raised
    // signal is blocked until this handler returns.
    unsafe {
        match previous.sa_sigaction {
            SIG_DFL if is_outermost && !is_answered => {
                libc::signal(signal, SIG_DFL);
                libc::raise(signal);
            }
            SIG_DFL | SIG_IGN => {}
            address if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(address)(signal, info, context);
            }
            address => mem::transmute::<usize, extern "C" fn(c_int)>(address)(signal),
        }
    }
}
