//! Threads of the profiler's own, which the program must not notice.
#![allow(unsafe_code)]

use std::os::unix::fs::MetadataExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{Builder, JoinHandle};
use std::{fs, io};

use scope_core::record::thread;
use scope_trace::os::BlockedSignals;

/// Begins the name of every helper, by which the sampler and the accountant pass it over.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) const PREFIX: &str = "scope-";

/// A process id, above the number of helpers that run in that process. A fork copies no helper.
static RUNNING: AtomicU64 = AtomicU64::new(0);
/// The same for those that have been started, and may not have their name yet.
static UNNAMED: AtomicU64 = AtomicU64::new(0);

fn running(word: u64) -> u64 {
    match word >> 32 == u64::from(std::process::id()) {
        true => word & u64::from(u32::MAX),
        false => 0,
    }
}

/// Returns the new count.
fn count(helpers: &AtomicU64, change: i64) -> u64 {
    let pid = u64::from(std::process::id()) << 32;
    let changed = |word| Some(pid | running(word).saturating_add_signed(change));
    let (Ok(before) | Err(before)) = helpers.fetch_update(SeqCst, SeqCst, changed);
    running(before).saturating_add_signed(change)
}

/// Starts a thread that takes no signal and records nothing. Its `name` begins with `scope-`.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    let counted = || {
        // The last thread to end runs the exit, which saves the trace when `thread::current` would
        // panic. Seeding the names of temporary files calls that, so it is done beforehand.
        _ = fastrand::Rng::new();
        count(&RUNNING, 1);
        count(&UNNAMED, -1);
        let result = thread::unrecorded(work);
        let is_alone = !has_company();
        // The last thread ends the process. Left to the C library, that would run the exit handlers
        // after this thread's locals are gone, and Rust code that they call would abort.
        if count(&RUNNING, -1) == 0 && is_alone {
            std::process::exit(0);
        }
        result
    };
    count(&UNNAMED, 1);
    let _inherited = BlockedSignals::with_faults();
    let spawned = Builder::new().name(name.into()).spawn(counted);
    spawned.inspect_err(|_| _ = count(&UNNAMED, -1))
}

/// Whether every helper can be told from the program's threads by its name.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) fn all_are_named() -> bool {
    running(UNNAMED.load(SeqCst)) == 0
}

/// Whether a thread of the program may still run. If not, a helper has to return: after
/// `pthread_exit` in `main`, a process lives for as long as any thread does.
pub(crate) fn has_company() -> bool {
    // This link goes with the main thread, which stays in the list of tasks to the end.
    let others = |links: u64| links.saturating_sub(3 + running(RUNNING.load(SeqCst)));
    !fs::read_link("/proc/self/exe").is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        || fs::metadata("/proc/self/task")
            .ok()
            .is_none_or(|tasks| others(tasks.nlink()) > 0)
}

/// Gives the calling thread an empty table of descriptors, which no other thread shares. What it
/// opens then takes no number from the program, and the program can neither close nor inherit it.
#[cfg(target_os = "linux")]
pub(crate) fn leave_descriptors() -> bool {
    // SAFETY: each call takes no pointer, and closes only this thread's copies.
    unsafe {
        if libc::syscall(
            libc::SYS_close_range,
            0,
            u32::MAX,
            libc::CLOSE_RANGE_UNSHARE,
        ) == 0
        {
            return true;
        }
        // Before Linux 5.9.
        if fs::read_dir("/proc/thread-self/fd").is_err() || libc::unshare(libc::CLONE_FILES) != 0 {
            return false;
        }
        let open = fs::read_dir("/proc/thread-self/fd")
            .into_iter()
            .flatten()
            .flatten();
        let open = Vec::from_iter(open.filter_map(|it| it.file_name().to_str()?.parse().ok()));
        open.into_iter()
            .for_each(|descriptor| _ = libc::close(descriptor));
    }
    true
}

/// Does `work` on a thread whose descriptors are not the program's, and waits for it. The program
/// can then neither close them, nor find the numbers that it expects taken.
#[cfg(target_os = "linux")]
pub(crate) fn with_own_descriptors<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let apart = || leave_descriptors().then(work);
    // Not the caller itself: should that be the last thread, it runs the program's exit.
    spawn("scope-files", apart).ok()?.join().ok()?
}
