//! Threads of the profiler's own, which the program must not notice.
#![allow(unsafe_code)]

use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{Builder, JoinHandle};
use std::{fs, io, mem, ptr};

use scope_core::record::thread;

/// A process id, above the number of helpers that run in that process. A fork copies no helper.
static RUNNING: AtomicU64 = AtomicU64::new(0);

fn running(word: u64) -> u64 {
    match word >> 32 == u64::from(std::process::id()) {
        true => word & u64::from(u32::MAX),
        false => 0,
    }
}

fn count(change: i64) {
    let pid = u64::from(std::process::id()) << 32;
    let changed = |word| Some(pid | running(word).saturating_add_signed(change));
    let _ = RUNNING.fetch_update(SeqCst, SeqCst, changed);
}

/// Starts a thread that takes no signal and records nothing.
pub(crate) fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let counted = || {
        count(1);
        let result = thread::unrecorded(work);
        count(-1);
        result
    };
    // SAFETY: the sets are plain integers, in valid places. The new thread inherits the full
    // mask, and this one gets its own back.
    unsafe {
        let (mut all, mut own) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&raw mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut own);
        let spawned = Builder::new().name(name.into()).spawn(counted);
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const own, ptr::null_mut());
        spawned
    }
}

/// Whether a thread of the program may still run. If not, a helper has to return: after
/// `pthread_exit` in `main`, a process lives for as long as any thread does.
pub(crate) fn has_company() -> bool {
    // This link goes with the main thread, which stays in the list of tasks to the end.
    let others = |links: u64| links.saturating_sub(3 + running(RUNNING.load(SeqCst)));
    fs::read_link("/proc/self/exe").is_ok()
        || fs::metadata("/proc/self/task")
            .ok()
            .is_none_or(|tasks| others(tasks.nlink()) > 0)
}

/// Does `work` on a thread whose descriptors are not the program's, and waits for it. The program
/// can then neither close them, nor find the numbers that it expects taken.
#[cfg(target_os = "linux")]
pub(crate) fn with_own_descriptors<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let apart = || {
        // SAFETY: either call gives this thread a table of its own first, and changes no other.
        let is_apart = unsafe {
            libc::syscall(
                libc::SYS_close_range,
                0,
                u32::MAX,
                libc::CLOSE_RANGE_UNSHARE,
            ) == 0
                || libc::unshare(libc::CLONE_FILES) == 0
        };
        is_apart.then(work)
    };
    // Not the caller itself: should that be the last thread, it runs the program's exit.
    spawn("scope-files", apart).ok()?.join().ok()?
}
