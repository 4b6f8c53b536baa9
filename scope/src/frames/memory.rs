//! Samples the memory that the process has resident.

/// The resident set size in bytes, on systems that tell it.
#[cfg(target_os = "linux")]
pub(super) fn resident_bytes() -> Option<u64> {
    use std::io::Read;

    // `VmRSS`, in pages. The file is opened each time: one kept open would go on describing the
    // parent after a fork.
    let mut line = [0; 256];
    let mut file = std::fs::File::open("/proc/self/statm").ok()?;
    let length = file.read(&mut line).ok()?;
    let pages = str::from_utf8(&line[..length]).ok()?.split(' ').nth(1)?;
    #[allow(unsafe_code)]
    // SAFETY: the call takes no pointer and changes nothing.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
    Some(pages.parse::<u64>().ok()? * u64::try_from(page_size).ok()?)
}

/// The resident set size in bytes, on systems that tell it.
#[cfg(not(target_os = "linux"))]
pub(super) fn resident_bytes() -> Option<u64> {
    None
}
