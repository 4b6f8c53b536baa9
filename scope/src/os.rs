//! What the recorder asks of the operating system, each with an answer for any other system.
#![allow(unsafe_code)]

/// The largest file that this process may write, if there is a limit.
pub(crate) fn file_size_limit() -> Option<u64> {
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
