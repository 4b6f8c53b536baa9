//! Tells the other processes on this host which trace this one is going to write.
//!
//! A claim is a lock on a range of one empty file that all of a user's processes share. The range
//! begins at a hash of the trace's name, and its length is a hash of the holder's launch.
//!
//! It is a [`HeldLock`]. So the program sees no descriptor and no change to its environment, and
//! the kernel ends the claim with the process, however that ends. Nothing is asked of the traces'
//! file system, which may have no locks.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::ptr;
use std::sync::Mutex;

use scope_trace::os::{self, HeldLock};
use scope_trace::output::{directory_of, hash, name_of};
use scope_trace::sync::Unpoisoned;

/// Of a lock's offset, these low bits are left to its length.
const LAUNCH_BITS: u32 = 24;

/// That of the latest session. It outlasts the session, since a child must spare a finished trace
/// too. Only taken under the lock of the process, which a fork holds.
static HELD: Mutex<Option<Claim>> = Mutex::new(None);

struct Claim {
    start: i64,
    lock: HeldLock,
}

/// Claims the trace at `stem` in place of any other. Returns false if another process has it.
pub(super) fn take(stem: &Path, launch: &str) -> bool {
    let (mut held, mut range) = (HELD.lock().unpoisoned(), range(stem, launch));
    let start = range.l_start;
    if held
        .as_ref()
        .is_some_and(|it| it.start == start && it.lock.is_held())
    {
        return true;
    }
    *held = None;
    let Some(file) = shared_file() else {
        return true;
    };
    if !lock(&file, libc::F_OFD_SETLK, &mut range) {
        return holder(&file, range).is_none();
    }
    *held = HeldLock::keep(&file).map(|lock| Claim { start, lock });
    true
}

/// Whether a process of another launch has claimed the trace at `stem`.
pub(super) fn is_another_launchs(stem: &Path, launch: &str) -> bool {
    let own = range(stem, launch);
    let held = shared_file().and_then(|file| holder(&file, own));
    held.is_some_and(|held| held.l_len != own.l_len)
}

fn holder(file: &File, mut range: libc::flock64) -> Option<libc::flock64> {
    let is_held =
        lock(file, libc::F_OFD_GETLK, &mut range) && i32::from(range.l_type) != libc::F_UNLCK;
    is_held.then_some(range)
}

fn lock(file: &File, command: libc::c_int, range: &mut libc::flock64) -> bool {
    // SAFETY: `file` is open, and `range` is what both commands read and write.
    unsafe { libc::fcntl(file.as_raw_fd(), command, ptr::from_mut(range)) == 0 }
}

fn range(stem: &Path, launch: &str) -> libc::flock64 {
    let directory = directory_of(stem);
    let directory = fs::canonicalize(directory).unwrap_or_else(|_| directory.to_owned());
    // Containers can share the file, and mean different places by one path.
    let root = fs::metadata("/").map_or(0, |root| root.dev() ^ root.ino());
    let path = directory.join(name_of(stem));
    let name = hash(&[&root.to_le_bytes(), path.as_os_str().as_encoded_bytes()].concat());
    // SAFETY: a `flock64` is plain integers.
    let mut range: libc::flock64 = unsafe { std::mem::zeroed() };
    range.l_type = libc::F_WRLCK as _;
    range.l_start = (name >> (LAUNCH_BITS + 2) << LAUNCH_BITS) as i64;
    range.l_len = 1 + (hash(launch.as_bytes()) >> (65 - LAUNCH_BITS)) as i64;
    range
}

fn shared_file() -> Option<File> {
    // SAFETY: the call takes no arguments and cannot fail.
    let user = unsafe { libc::geteuid() };
    let mut options = File::options();
    options.read(true).write(true).create(true).mode(0o600);
    options.custom_flags(libc::O_NOFOLLOW);
    ["/dev/shm", "/tmp"].into_iter().find_map(|directory| {
        let path = format!("{directory}/.scope-claims-{user}");
        let file = os::open(&options, path.as_ref()).ok()?;
        (file.metadata().ok()?.uid() == user).then_some(file)
    })
}
