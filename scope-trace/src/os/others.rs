//! What other processes are doing with a file.

#[cfg(target_os = "linux")]
use std::fs;
use std::fs::File;
#[cfg(unix)]
use std::{io, os::fd::AsRawFd};

/// Whether another program holds the exclusive `flock` that HDF5's writers take. If none does,
/// none can while `file` is open. Where there are no such locks, the answer is no.
pub fn is_locked_by_writer(file: &File) -> bool {
    #[cfg(unix)]
    {
        // SAFETY: the call takes no pointer, and `file` is open.
        let status = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_SH | libc::LOCK_NB) };
        status != 0 && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
    }
    #[cfg(not(unix))]
    {
        let _ = file;
        false
    }
}

/// A process on this host that has the file at `path` open for writing, if one can be seen.
pub fn writer_of(path: &std::path::Path) -> Option<u32> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::MetadataExt;

        let path = fs::canonicalize(path).ok()?;
        // The link's permissions are the descriptor's. Following it could wait for a dead server.
        let writes = |link: fs::DirEntry| {
            fs::read_link(link.path()).is_ok_and(|target| target == path)
                && link
                    .metadata()
                    .is_ok_and(|link| link.mode() & libc::S_IWUSR != 0)
        };
        fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
            let pid = process.file_name().to_str()?.parse().ok()?;
            let mut links = fs::read_dir(process.path().join("fd")).ok()?.flatten();
            (pid != std::process::id() && links.any(writes)).then_some(pid)
        })
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = path;
        None
    }
}

/// Differs between any two places where one process id can mean two processes. Empty if unknown.
pub fn pid_space() -> Vec<u8> {
    #[cfg(target_os = "linux")]
    if let Ok(boot) = fs::read("/proc/sys/kernel/random/boot_id")
        && let Ok(namespace) = fs::read_link("/proc/self/ns/pid")
    {
        return [&boot, namespace.as_os_str().as_encoded_bytes()].concat();
    }
    Vec::new()
}

/// Whether it is certain that no process has this id.
pub fn has_ended(pid: i32) -> bool {
    #[cfg(unix)]
    // SAFETY: signal 0 is never sent, and only asks whether it could be.
    return unsafe { libc::kill(pid, 0) } != 0
        && io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH);
    #[cfg(not(unix))]
    {
        let _ = pid;
        false
    }
}
