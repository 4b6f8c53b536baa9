//! Limits, locks, disk space and mappings.

use std::fs::File;
use std::io;
use std::ops::Range;
#[cfg(unix)]
use std::os::fd::AsRawFd;

/// Refuses a file size that would make the kernel end the process with `SIGXFSZ`.
pub fn check_size_limit(bytes: u64) -> io::Result<()> {
    match file_size_limit() {
        Some(limit) if bytes > limit => Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("the file size limit (ulimit -f) is {limit} bytes, and {bytes} are needed"),
        )),
        _ => Ok(()),
    }
}

/// The largest file that this process may write, if there is a limit.
fn file_size_limit() -> Option<u64> {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: `limit` is a valid place for the call to write to.
        let status = unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &raw mut limit) };
        #[allow(clippy::useless_conversion)] // Its width depends on the system.
        let bytes = u64::try_from(limit.rlim_cur).ok();
        bytes.filter(|_| status == 0 && limit.rlim_cur != libc::RLIM_INFINITY)
    }
    #[cfg(not(unix))]
    None
}

/// Whether the file at `path` belongs to the user that this process runs as.
pub fn is_ours(path: &std::path::Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // SAFETY: the call takes no argument, and cannot fail.
        let user = unsafe { libc::geteuid() };
        path.metadata().is_ok_and(|it| it.uid() == user)
    }
    #[cfg(not(unix))]
    path.exists()
}

/// Locks `file` until this process ends or closes it. A forked child does not inherit the lock.
pub fn hold_lock(file: &File) {
    #[cfg(unix)]
    lock_command(file, libc::F_SETLK);
    #[cfg(not(unix))]
    let _ = file;
}

/// Whether another process holds the lock on `file`.
pub fn is_locked(file: &File) -> bool {
    #[cfg(unix)]
    return lock_command(file, libc::F_GETLK)
        .is_some_and(|lock| i64::from(lock.l_type) != i64::from(libc::F_UNLCK));
    #[cfg(not(unix))]
    {
        let _ = file;
        false
    }
}

#[cfg(unix)]
fn lock_command(file: &File, command: libc::c_int) -> Option<libc::flock> {
    // SAFETY: a `flock` is plain integers; zeroed, it covers the whole file. `file` is open.
    unsafe {
        let mut lock: libc::flock = std::mem::zeroed();
        lock.l_type = libc::F_WRLCK as _;
        (libc::fcntl(file.as_raw_fd(), command, &raw mut lock) == 0).then_some(lock)
    }
}

/// Grows `file` over `range` with blocks of its own, so that writing there needs no more space.
pub fn preallocate(file: &File, range: Range<u64>) -> io::Result<()> {
    check_size_limit(range.end)?;
    #[cfg(target_os = "linux")]
    {
        let (offset, length) = (range.start as _, (range.end - range.start) as _);
        // SAFETY: the call takes no pointer, and `file` is open.
        let status = unsafe { libc::fallocate64(file.as_raw_fd(), 0, offset, length) };
        if status == 0 {
            Ok(())
        } else {
            Err(io::Error::last_os_error())
        }
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = file;
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Whether `range` of `file` is known to be zeros that were never written. Moves its position.
pub fn is_hole(file: &File, range: Range<u64>) -> bool {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: the call takes no pointer, and `file` is open.
        let data = unsafe { libc::lseek64(file.as_raw_fd(), range.start as _, libc::SEEK_DATA) };
        u64::try_from(data).is_ok_and(|data| data >= range.end)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (file, range);
        false
    }
}

/// Whether a store to a preallocated mapping of `file` can never raise `SIGBUS` for lack of
/// space. Network file systems promise no such thing, nor do those that copy on write.
pub fn can_map_safely(file: &File) -> bool {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: a `statfs` is plain integers, and `file` is open.
        let kind = unsafe {
            let mut info: libc::statfs = std::mem::zeroed();
            libc::fstatfs(file.as_raw_fd(), &raw mut info);
            info.f_type
        };
        let in_place = [
            libc::EXT4_SUPER_MAGIC,
            libc::XFS_SUPER_MAGIC,
            libc::TMPFS_MAGIC,
        ];
        in_place
            .iter()
            .any(|&magic| i128::from(kind) == i128::from(magic))
            && preallocate(file, 0..1).is_ok()
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = file;
        false
    }
}
