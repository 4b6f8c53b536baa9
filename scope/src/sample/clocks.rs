//! The kernel's account of a thread's time, which any thread of the process may read.

use scope_trace::side::ThreadTime;

use super::system::Tid;

/// A busy thread's time is recorded in stretches of this length.
const STRETCH_NS: i64 = 100_000_000;
/// A sleeping one's in these, so that a journal knows about how long it has slept.
const IDLE_STRETCH_NS: i64 = 1_000_000_000;

/// The clocks that the kernel keeps for each thread.
#[derive(Clone, Copy, Debug)]
pub(super) enum CpuClock {
    /// User and kernel time, counted in ticks.
    Ticked = 0,
    /// User time, counted in ticks.
    User = 1,
    /// All time on a CPU, exactly.
    Exact = 2,
}

impl CpuClock {
    /// As `pthread_getcpuclockid` makes it.
    pub(super) fn of(self, tid: Tid) -> libc::clockid_t {
        const OF_THREAD: libc::clockid_t = 4;
        !tid << 3 | OF_THREAD | self as libc::clockid_t
    }

    /// Nothing once the thread has ended.
    pub(super) fn read(self, tid: Tid) -> Option<i64> {
        ask(libc::clock_gettime, self.of(tid))
    }
}

pub(super) fn process_cpu_ns() -> i64 {
    ask(libc::clock_gettime, libc::CLOCK_PROCESS_CPUTIME_ID).unwrap_or(0)
}

/// The length of the kernel's tick.
pub(super) fn tick_ns() -> Option<i64> {
    ask(libc::clock_getres, CpuClock::User.of(0)).filter(|&tick| tick > 0)
}

fn ask(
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

#[derive(Clone, Copy, Debug)]
struct Reading {
    time: i64,
    cpu_ns: i64,
    kernel_ns: i64,
}

/// Cuts one thread's life into stretches.
#[derive(Debug)]
pub(super) struct Account {
    tid: Tid,
    /// The beginning and the end of what has not been recorded.
    recorded: Reading,
    latest: Reading,
}

impl Account {
    pub(super) fn open(tid: Tid, time: i64) -> Option<Self> {
        let first = Reading {
            time,
            cpu_ns: CpuClock::Exact.read(tid)?,
            kernel_ns: kernel_ns(tid)?,
        };
        Some(Self {
            tid,
            recorded: first,
            latest: first,
        })
    }

    /// Reads the clocks, and records a stretch if one is due. Returns the CPU time since the last
    /// reading, or nothing if the thread has ended.
    pub(super) fn update(&mut self, time: i64, mut record: impl FnMut(ThreadTime)) -> Option<i64> {
        let cpu_ns = CpuClock::Exact.read(self.tid)?;
        let ran_ns = cpu_ns - self.latest.cpu_ns;
        let was_idle = self.latest.cpu_ns == self.recorded.cpu_ns;
        if ran_ns > 0 {
            // A long sleep gets a stretch of its own, which places it exactly.
            if was_idle && self.unrecorded_ns() >= STRETCH_NS {
                self.settle(&mut record);
            }
            self.latest.kernel_ns = kernel_ns(self.tid)?;
        }
        (self.latest.time, self.latest.cpu_ns) = (time.max(self.latest.time), cpu_ns);
        let length = if was_idle && ran_ns == 0 {
            IDLE_STRETCH_NS
        } else {
            STRETCH_NS
        };
        if self.unrecorded_ns() >= length {
            self.settle(record);
        }
        // A clock that went back is that of a new thread with the same id.
        (ran_ns >= 0).then_some(ran_ns)
    }

    /// Adds user time up to `time`, which samples show and the clocks of an ended thread cannot.
    pub(super) fn extend(&mut self, time: i64, user_ns: i64) {
        let wall_ns = (time - self.latest.time).max(0);
        self.latest.time += wall_ns;
        self.latest.cpu_ns += user_ns.min(wall_ns);
    }

    pub(super) fn read_at(&self) -> i64 {
        self.latest.time
    }

    fn unrecorded_ns(&self) -> i64 {
        self.latest.time - self.recorded.time
    }

    /// Records all up to the last reading. The clocks are read one after another, and two of them
    /// in ticks, so a part may seem more than its whole. That excess goes into the next stretch.
    pub(super) fn settle(&mut self, mut record: impl FnMut(ThreadTime)) {
        let wall_ns = self.unrecorded_ns();
        let cpu_ns = (self.latest.cpu_ns - self.recorded.cpu_ns).clamp(0, wall_ns);
        let kernel_ns = (self.latest.kernel_ns - self.recorded.kernel_ns).clamp(0, cpu_ns);
        self.recorded.time += wall_ns;
        self.recorded.cpu_ns += cpu_ns;
        self.recorded.kernel_ns += kernel_ns;
        if wall_ns > 0 {
            record(ThreadTime {
                time: self.latest.time,
                thread: self.tid as u64,
                wall_ns,
                cpu_ns,
                kernel_ns,
            });
        }
    }
}

fn kernel_ns(tid: Tid) -> Option<i64> {
    Some(CpuClock::Ticked.read(tid)? - CpuClock::User.read(tid)?)
}
