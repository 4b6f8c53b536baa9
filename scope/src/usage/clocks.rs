//! The kernel's clocks of a thread's CPU time, which any thread of the process may read.

/// A thread, by the kernel's number for it.
pub(crate) type Tid = libc::pid_t;

/// The clocks that the kernel keeps for each thread.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CpuClock {
    /// User and kernel time, counted in ticks.
    Ticked = 0,
    /// User time, counted in ticks.
    User = 1,
    /// All time on a CPU, exactly.
    Exact = 2,
}

impl CpuClock {
    /// As `pthread_getcpuclockid` makes it.
    pub(crate) fn of(self, tid: Tid) -> libc::clockid_t {
        const OF_THREAD: libc::clockid_t = 4;
        !tid << 3 | OF_THREAD | self as libc::clockid_t
    }

    /// Nothing once the thread has ended.
    pub(crate) fn read(self, tid: Tid) -> Option<i64> {
        ask(libc::clock_gettime, self.of(tid))
    }
}

pub(crate) fn process_cpu_ns() -> i64 {
    ask(libc::clock_gettime, libc::CLOCK_PROCESS_CPUTIME_ID).unwrap_or(0)
}

/// The length of the kernel's tick.
pub(crate) fn tick_ns() -> Option<i64> {
    ask(libc::clock_getres, CpuClock::User.of(0)).filter(|&tick| tick > 0)
}

pub(super) fn ask(
    call: unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> libc::c_int,
    clock: libc::clockid_t,
) -> Option<i64> {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a valid place for the call to write to.
    (unsafe { call(clock, &raw mut time) } == 0).then(|| time.tv_sec * 1_000_000_000 + time.tv_nsec)
}

pub(crate) fn this_thread() -> Tid {
    // SAFETY: the call takes no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as Tid }
}
