//! Keeps a rank that a signal is ending alive until the other ranks have saved too.
//!
//! A launcher kills all ranks as soon as the first has died. No message can be sent at such a
//! time, so each rank holds a shared lock on the traces' directory while it saves, and then waits
//! until no one does. A rank that is killed lets go by itself, and nothing is left behind.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::{Duration, Instant};

/// How much later than this rank another may get the signal.
const SPREAD: Duration = Duration::from_millis(250);
/// Well within the time that a signal waits for its snapshot.
const PATIENCE: Duration = Duration::from_secs(15);

/// Runs `save`, and returns once no rank is saving into `directory`. Where that cannot be locked,
/// the others only get a moment's grace.
pub(super) fn save_together<T>(directory: &Path, save: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let directory = scope_trace::os::open(File::options().read(true), directory).ok();
    let lock = |kind, until| {
        let is_taken = |directory: &File| {
            #[allow(unsafe_code)]
            // SAFETY: the call takes no pointer, and `directory` is open.
            let status = unsafe { libc::flock(directory.as_raw_fd(), kind | libc::LOCK_NB) };
            status != 0 && std::io::Error::last_os_error().kind() == std::io::ErrorKind::WouldBlock
        };
        while directory.as_ref().is_some_and(is_taken) && start.elapsed() < until {
            std::thread::sleep(Duration::from_millis(5));
        }
    };
    lock(libc::LOCK_SH, SPREAD);
    let saved = save();
    lock(libc::LOCK_UN, SPREAD);
    std::thread::sleep(SPREAD.saturating_sub(start.elapsed()));
    lock(libc::LOCK_EX, PATIENCE);
    saved
}
