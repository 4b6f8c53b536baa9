//! Limits, locks, disk space and mappings.

use std::fs::{File, OpenOptions};
use std::io;
use std::ops::Range;
#[cfg(unix)]
use std::os::fd::AsRawFd;
use std::path::Path;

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

/// Opens a file under a descriptor that is not a standard stream's. Where the program has closed
/// those, what it prints would otherwise land in our file.
pub fn open(options: &OpenOptions, path: &Path) -> io::Result<File> {
    let file = options.open(path)?;
    #[cfg(unix)]
    if file.as_raw_fd() <= libc::STDERR_FILENO {
        // The standard library numbers a copy from 3 on.
        return file.try_clone();
    }
    Ok(file)
}

/// A lock on a file, until this is dropped or the process ends.
///
/// It takes no descriptor, which the program could close or reuse: the lock belongs to the open
/// file, and a mapping keeps that open. A forked child gets neither.
#[derive(Debug)]
pub struct HeldLock {
    #[cfg(unix)]
    mapping: usize,
    #[cfg(unix)]
    pid: u32,
}

impl HeldLock {
    /// Nothing where the file system has no locks or no mappings.
    #[cfg(unix)]
    pub fn take(path: &Path) -> Option<Self> {
        let file = open(File::options().read(true).write(true), path).ok()?;
        #[cfg(target_os = "linux")]
        lock_command(&file, libc::F_OFD_SETLK)?;
        #[cfg(not(target_os = "linux"))]
        // SAFETY: the call takes no pointer, and `file` is open.
        unsafe {
            libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB)
        };
        Self::keep(&file)
    }

    /// Keeps the locks that have been taken through `file`, after that is closed.
    #[cfg(unix)]
    pub fn keep(file: &File) -> Option<Self> {
        let (descriptor, anywhere) = (file.as_raw_fd(), std::ptr::null_mut());
        // SAFETY: `file` is open, and the mapping is a new one that is never accessed.
        let mapping = unsafe {
            libc::mmap(
                anywhere,
                1,
                libc::PROT_NONE,
                libc::MAP_PRIVATE,
                descriptor,
                0,
            )
        };
        (mapping != libc::MAP_FAILED).then(|| {
            #[cfg(target_os = "linux")]
            // SAFETY: the mapping is ours.
            unsafe {
                libc::madvise(mapping, 1, libc::MADV_DONTFORK)
            };
            Self {
                mapping: mapping.expose_provenance(),
                pid: std::process::id(),
            }
        })
    }

    /// False in the child of a fork.
    #[cfg(unix)]
    pub fn is_held(&self) -> bool {
        self.pid == std::process::id()
    }

    /// This system has none.
    #[cfg(not(unix))]
    pub fn take(_: &Path) -> Option<Self> {
        None
    }
}

#[cfg(unix)]
impl Drop for HeldLock {
    fn drop(&mut self) {
        if self.is_held() {
            // SAFETY: in this process the mapping is ours, and nothing points into it.
            unsafe { libc::munmap(std::ptr::with_exposed_provenance_mut(self.mapping), 1) };
        }
    }
}

/// Whether there is a [`HeldLock`] on `file`.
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

/// Has the disk begin on what was written to `file`, and does not wait. It is only advice.
#[cold]
pub fn start_writeback(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointer, and `file` is open.
    unsafe {
        libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE)
    };
    #[cfg(not(target_os = "linux"))]
    let _ = file;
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
