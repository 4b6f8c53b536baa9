//! Runs the program so that neither it nor our caller can tell that we stand between them.
//!
//! It shares our descriptors and our process group, so pipes and the terminal need no help. What
//! is left is to pass on the signals that only we get, to stop when it stops, and to end as it did.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::{io, mem, ptr};

use libc::{SIG_DFL, SIGCHLD, SIGCONT, SIGKILL, SIGSTOP, SIGTSTP, c_int, pid_t, sigset_t};

use super::witness::Witness;

/// The program has ended. Signals are still held back, so that its traces can be put in order.
pub(super) struct Exited {
    status: ExitStatus,
    mask: sigset_t,
}

impl Exited {
    /// Lets Ctrl-C work on us again, and returns the program's status.
    pub(super) fn allow_signals(self) -> ExitStatus {
        let at_once = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // Those that have come so far were meant for the program.
        // SAFETY: the set and the time are valid, and no details are asked for.
        while unsafe { libc::sigtimedwait(&all_signals(), ptr::null_mut(), &at_once) } > 0 {}
        set_mask(&self.mask);
        self.status
    }
}

/// Runs `command` to its end. Afterwards, what we print goes to stderr. There must be no other
/// thread, which would take the signals.
pub(super) fn supervise(mut command: Command) -> io::Result<Exited> {
    let mask = set_mask(&all_signals());
    // If it is ignored, there is no status to wait for.
    // SAFETY: this installs no handler.
    let on_child = unsafe { libc::signal(SIGCHLD, SIG_DFL) };
    let as_we_were_started = move || {
        // SAFETY: plain system calls. SIGKILL cannot be passed on, so the kernel has to do that.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, SIGKILL);
            libc::signal(SIGCHLD, on_child);
        }
        set_mask(&mask);
        Ok(())
    };
    // SAFETY: the closure neither allocates nor takes a lock.
    unsafe { command.pre_exec(as_we_were_started) };
    let child = command.spawn()?.id() as pid_t;
    leave_input_and_output();
    // After the program, so that it has had no signal that the program has not.
    let status = wait(child, Witness::start().ok());
    Ok(Exited { status, mask })
}

/// The other end of a pipe must see it close when the program closes it.
fn leave_input_and_output() {
    let nothing = File::open("/dev/null");
    // SAFETY: the standard descriptors stay open, and nothing is buffered for them.
    unsafe {
        libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
        if let Ok(nothing) = nothing {
            libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO);
        }
    }
}

fn wait(child: pid_t, mut witness: Option<Witness>) -> ExitStatus {
    let mut is_asked_to_stop = false;
    loop {
        // SAFETY: the set is valid, and no details are asked for.
        let signal = unsafe { libc::sigwaitinfo(&all_signals(), ptr::null_mut()) };
        if signal > 0 && signal != SIGCHLD {
            is_asked_to_stop = signal == SIGTSTP || is_asked_to_stop && signal != SIGCONT;
            let went_to_the_job = witness.as_mut().is_some_and(|it| it.has_had(signal));
            // SAFETY: the child keeps its pid until it is reaped below.
            unsafe {
                if !went_to_the_job || libc::getpgid(child) != libc::getpgrp() {
                    libc::kill(child, signal);
                }
            }
        }
        let mut status = 0;
        // SAFETY: `status` is a valid place.
        if unsafe { libc::waitpid(child, &raw mut status, libc::WNOHANG | libc::WUNTRACED) } > 0 {
            let status = ExitStatus::from_raw(status);
            match status.stopped_signal() {
                None => return status,
                // Whoever stopped only the program will continue only the program.
                Some(SIGSTOP) if !is_asked_to_stop => {}
                Some(signal) => suffer(signal),
            }
        }
    }
}

/// The status to exit with. If a signal killed the program, the same one kills us.
pub(super) fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // A core dump of ours would replace the program's.
    // SAFETY: the call takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
    suffer(signal);
    // The first process of a container is immune.
    ExitCode::from(128 + signal as u8)
}

/// Lets `signal` do to us what it does by default.
fn suffer(signal: c_int) {
    let mut others = all_signals();
    // SAFETY: the set is valid, and no handler is installed.
    unsafe {
        libc::sigdelset(&raw mut others, signal);
        libc::signal(signal, SIG_DFL);
        // Raised while it is blocked, it becomes one with any that is pending.
        let mask = set_mask(&all_signals());
        libc::raise(signal);
        set_mask(&others);
        set_mask(&mask);
    }
}

fn all_signals() -> sigset_t {
    // SAFETY: a signal set is plain integers.
    unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&raw mut all);
        all
    }
}

/// Returns the mask that it replaces.
fn set_mask(blocked: &sigset_t) -> sigset_t {
    let mut before = all_signals();
    // SAFETY: both sets are valid.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, blocked, &raw mut before) };
    before
}

/// The CPU time of the processes that have been waited for, and of theirs.
pub(super) fn children_cpu_ns() -> i64 {
    // SAFETY: a `rusage` is plain integers, in a valid place to write to.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    let ns = |time: libc::timeval| 1_000_000_000 * time.tv_sec + 1000 * time.tv_usec;
    ns(usage.ru_utime) + ns(usage.ru_stime)
}
