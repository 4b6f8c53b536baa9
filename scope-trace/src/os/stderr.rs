//! Speaks to the user without putting the program at risk.

use std::io::{self, Write};

use super::shield::shielded;

/// Writes `line` to stderr at once, so that the lines of many ranks stay whole. It allocates
/// nothing, and a failure is ignored.
///
/// If stderr is a pipe whose reader has gone, the kernel sends `SIGPIPE`. That would end a program
/// which writes nothing there itself, so on Linux the signal is taken back while it waits.
pub fn say(line: &str) {
    shielded(|| {
        let _written = io::stderr().write_all(line.as_bytes());
        #[cfg(target_os = "linux")]
        if _written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            // SAFETY: the set and the time are plain integers, in valid places.
            unsafe {
                let (mut pipe, at_once) = (std::mem::zeroed(), std::mem::zeroed());
                libc::sigaddset(&raw mut pipe, libc::SIGPIPE);
                libc::sigtimedwait(&raw const pipe, std::ptr::null_mut(), &raw const at_once);
            }
        }
    });
}
