//! Ends the command in good order when it is interrupted, or when the HDF5 library fails.
//!
//! That library trusts its files: one wrong bit can make it crash, or loop for ever. Reading each
//! profile in another process first would take twice the time, and still miss a crash that comes
//! later, from a heap that was overwritten. So the failure is caught where it happens, and the
//! command ends at once as on any bad input: one line, status 2, and no temporary file.
//!
//! Signals are the application's, so nothing here acts in a program that uses this crate.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::path::Path;
use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};
use std::time::Duration;
use std::{panic, ptr, thread};

use scope_trace::table::plain;

const CRASHES: [c_int; 5] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGABRT,
    libc::SIGFPE,
    libc::SIGILL,
];
const INTERRUPTIONS: [c_int; 3] = [libc::SIGHUP, libc::SIGINT, libc::SIGTERM];

/// One call of the library may compute for this long, and a second more for so many bytes of file.
const PATIENCE_SECONDS: u64 = 5;
const BYTES_PER_SECOND: u64 = 16 << 20;
const TICK: Duration = Duration::from_millis(100);

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static LARGEST_FILE: AtomicU64 = AtomicU64::new(0);
/// These are null or C strings that are never freed, since a handler may be reading them.
static LAST_WORDS: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());
static LEFTOVER: AtomicPtr<c_char> = AtomicPtr::new(ptr::null_mut());

pub(crate) fn enable() {
    IS_ENABLED.store(true, Relaxed);
}

/// A file that is removed if the command ends while this lives. There is one at a time.
pub(crate) struct Leftover(());

impl Leftover {
    pub(crate) fn watch(path: &Path) -> Self {
        if IS_ENABLED.load(Relaxed) {
            publish(&LEFTOVER, path.as_os_str().as_encoded_bytes());
            // One that is ignored, as under `nohup`, must stay so.
            for signal in INTERRUPTIONS
                .into_iter()
                .filter(|&signal| is_default(signal))
            {
                handle(signal, interrupted, libc::SA_RESETHAND);
            }
        }
        Self(())
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        LEFTOVER.store(ptr::null_mut(), SeqCst);
    }
}

/// From now on, a failure of the library is blamed on this file, which no checksum vouches for.
pub(crate) fn distrust(path: &Path, length: u64) {
    static ONCE: Once = Once::new();
    if !IS_ENABLED.load(Relaxed) {
        return;
    }
    let name = path.to_string_lossy();
    let words = format!(
        "error: {}: is probably a damaged HDF5 file: reading it ended in a crash or an endless loop\n",
        plain(&name)
    );
    publish(&LAST_WORDS, words.as_bytes());
    LARGEST_FILE.fetch_max(length, Relaxed);
    ONCE.call_once(|| {
        CRASHES
            .into_iter()
            .for_each(|signal| handle(signal, crashed, libc::SA_ONSTACK));
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match panic.location() {
            // The library's bindings take its answers on trust too.
            Some(place) if place.file().contains("hdf5-metno") => give_up(),
            _ => usual(panic),
        }));
        watch_for_loops();
    });
}

/// The library serves one thread at a time. So one thread keeps asking for a turn, and another
/// counts the time that the process computes while it gets none. Waiting for a disk is free.
fn watch_for_loops() {
    static HAD_TURN: AtomicBool = AtomicBool::new(false);
    let _ = thread::Builder::new().spawn(|| {
        loop {
            hdf5::sync::sync(|| HAD_TURN.store(true, Relaxed));
            thread::sleep(TICK);
        }
    });
    let _ = thread::Builder::new().spawn(|| {
        let mut stuck = Duration::ZERO;
        while stuck.as_secs() < PATIENCE_SECONDS + LARGEST_FILE.load(Relaxed) / BYTES_PER_SECOND {
            let before = cpu_time();
            thread::sleep(TICK);
            stuck += cpu_time().saturating_sub(before).min(TICK);
            if HAD_TURN.swap(false, Relaxed) {
                stuck = Duration::ZERO;
            }
        }
        give_up();
    });
}

fn cpu_time() -> Duration {
    // SAFETY: a `timespec` is plain integers, and a valid place for the call to write to.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

extern "C" fn crashed(_: c_int) {
    give_up();
}

extern "C" fn interrupted(signal: c_int) {
    remove_leftover();
    // SAFETY: allowed in a handler. The action is the default again, so the process ends.
    unsafe { libc::raise(signal) };
}

/// Does only what a signal handler may.
fn give_up() -> ! {
    remove_leftover();
    let words = LAST_WORDS.load(SeqCst);
    // SAFETY: `distrust` stored a C string before anything could get here.
    unsafe {
        libc::write(libc::STDERR_FILENO, words.cast(), libc::strlen(words));
        libc::_exit(2)
    }
}

fn remove_leftover() {
    let path = LEFTOVER.load(SeqCst);
    if !path.is_null() {
        // SAFETY: it is a C string that is never freed.
        unsafe { libc::unlink(path) };
    }
}

fn publish(place: &AtomicPtr<c_char>, text: &[u8]) {
    place.store(CString::new(text).unwrap_or_default().into_raw(), SeqCst);
}

fn is_default(signal: c_int) -> bool {
    // SAFETY: a `sigaction` may be all zeros, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_DFL
    }
}

fn handle(signal: c_int, handler: extern "C" fn(c_int), flags: c_int) {
    // SAFETY: a `sigaction` may be all zeros, and both handlers do only what a handler may.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler as usize, flags);
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}
