//! The operating system's monotonic clock: the one that Python's `perf_counter_ns` reads.
#![allow(unsafe_code)]

/// Nanoseconds on the clock of every trace.
#[cfg(unix)]
pub fn now_ns() -> i64 {
    #[cfg(target_vendor = "apple")]
    const CLOCK: libc::clockid_t = libc::CLOCK_UPTIME_RAW;
    #[cfg(not(target_vendor = "apple"))]
    const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;

    // SAFETY: a `timespec` is plain integers, and `time` is a valid place to write one.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(CLOCK, &raw mut time);
        time
    };
    #[allow(clippy::useless_conversion)] // The widths depend on the system.
    let (seconds, nanoseconds) = (i64::from(time.tv_sec), i64::from(time.tv_nsec));
    seconds * 1_000_000_000 + nanoseconds
}

/// Nanoseconds on the clock of every trace.
#[cfg(not(unix))]
pub fn now_ns() -> i64 {
    static EPOCH: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    EPOCH
        .get_or_init(std::time::Instant::now)
        .elapsed()
        .as_nanos() as i64
}
