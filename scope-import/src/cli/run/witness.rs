//! Tells a signal that was sent to us alone from one that the program has had as well.
//!
//! A terminal, a launcher or a scheduler signals the whole job, and passing that on would deliver
//! it twice: many programs take a second Ctrl-C for an order to stop without saving. Nothing in a
//! signal says whom else it went to. So an idle process stands in the job, and is asked.
#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::{mem, ptr};

use libc::{c_int, pid_t};

/// A scheduler that signals the processes one by one reaches them all within this time.
const PATIENCE: libc::timespec = libc::timespec {
    tv_sec: 0,
    tv_nsec: 20_000_000,
};

pub(super) struct Witness {
    pid: pid_t,
    line: UnixStream,
}

impl Witness {
    /// It inherits the signal mask, which must block all that it will be asked about.
    pub(super) fn start() -> io::Result<Self> {
        let (line, far_end) = UnixStream::pair()?;
        // SAFETY: the child makes only system calls, on its own copies of both ends.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: as above.
            0 => unsafe {
                libc::close(line.as_raw_fd());
                // A reader of the program's output must not have to wait for this process.
                (0..3).for_each(|standard| _ = libc::close(standard));
                // `pkill scope` is meant for the supervisor alone.
                libc::prctl(libc::PR_SET_NAME, c"signal-witness".as_ptr());
                testify(far_end);
                libc::_exit(0)
            },
            pid => Ok(Self { pid, line }),
        }
    }

    /// Whether it has had `signal` too, since it was last asked about that.
    pub(super) fn has_had(&mut self, signal: c_int) -> bool {
        let mut word = [signal as u8];
        let asked = self.line.write_all(&word);
        asked.and_then(|()| self.line.read_exact(&mut word)).is_ok() && word == [1]
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        // SAFETY: it is our child, and keeps its pid until this reaps it.
        unsafe {
            libc::kill(self.pid, libc::SIGKILL);
            libc::waitpid(self.pid, ptr::null_mut(), 0);
        }
    }
}

fn testify(mut line: UnixStream) {
    let mut word = [0];
    while line.read_exact(&mut word).is_ok() {
        // SAFETY: a signal set is plain integers, and all zeros is the empty one.
        let has_had = unsafe {
            let mut wanted = mem::zeroed();
            libc::sigaddset(&raw mut wanted, word[0].into());
            libc::sigtimedwait(&raw const wanted, ptr::null_mut(), &PATIENCE) > 0
        };
        let _ = line.write_all(&[has_had.into()]);
    }
}
