//! Where one thread's time goes, with or without the sampler.

use scope_trace::side::ThreadTime;

use super::clocks::{CpuClock, Tid};
use super::kernel::Waits;

/// A busy thread's time is recorded in stretches of this length.
const STRETCH_NS: i64 = 100_000_000;
/// A sleeping one's in these, so that a journal knows about how long it has slept.
const IDLE_STRETCH_NS: i64 = 1_000_000_000;

#[derive(Clone, Copy, Debug, Default)]
struct Reading {
    time: i64,
    cpu_ns: i64,
    kernel_ns: i64,
    waits: Waits,
}

/// Cuts one thread's life into stretches.
#[derive(Debug)]
pub(crate) struct Account {
    tid: Tid,
    /// The beginning and the end of what has not been recorded.
    recorded: Reading,
    latest: Reading,
}

impl Account {
    pub(crate) fn open(tid: Tid, time: i64) -> Option<Self> {
        let first = Reading {
            time,
            cpu_ns: CpuClock::Exact.read(tid)?,
            kernel_ns: kernel_ns(tid)?,
            waits: Waits::of(tid).unwrap_or_default(),
        };
        Some(Self {
            tid,
            recorded: first,
            latest: first,
        })
    }

    /// An account of all that the thread has done, which began at `time` or before.
    pub(super) fn since_birth(tid: Tid, time: i64, now: i64) -> Option<Self> {
        let latest = Self::open(tid, now)?.latest;
        let time = time.min(now - latest.cpu_ns - latest.waits.queued_ns);
        let recorded = Reading {
            time,
            ..Reading::default()
        };
        Some(Self {
            tid,
            recorded,
            latest,
        })
    }

    /// All since the beginning as one stretch, for an account that is never settled.
    pub(super) fn whole(&self, now: i64) -> Option<ThreadTime> {
        let latest = Self::open(self.tid, now)?.latest;
        // A clock that went back is that of a new thread with the same id.
        (latest.cpu_ns >= self.latest.cpu_ns).then(|| Self { latest, ..*self }.unrecorded())
    }

    /// Reads the clocks, and records a stretch if one is due. Returns the CPU time since the last
    /// reading, or nothing if the thread has ended.
    pub(crate) fn update(&mut self, time: i64, mut record: impl FnMut(ThreadTime)) -> Option<i64> {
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
    pub(crate) fn extend(&mut self, time: i64, user_ns: i64) {
        let wall_ns = (time - self.latest.time).max(0);
        self.latest.time += wall_ns;
        self.latest.cpu_ns += user_ns.min(wall_ns);
    }

    pub(crate) fn read_at(&self) -> i64 {
        self.latest.time
    }

    fn unrecorded_ns(&self) -> i64 {
        self.latest.time - self.recorded.time
    }

    /// All up to the last reading. The clocks are read one after another, two of them in ticks,
    /// and a wait is only known once it is over. So a part may seem more than its whole, and that
    /// excess is left for the next stretch.
    pub(super) fn unrecorded(&self) -> ThreadTime {
        let (from, to, wall_ns) = (self.recorded, self.latest, self.unrecorded_ns().max(0));
        let cpu_ns = (to.cpu_ns - from.cpu_ns).clamp(0, wall_ns);
        ThreadTime {
            time: to.time,
            thread: self.tid as u64,
            wall_ns,
            cpu_ns,
            kernel_ns: (to.kernel_ns - from.kernel_ns).clamp(0, cpu_ns),
            queued_ns: (to.waits.queued_ns - from.waits.queued_ns).clamp(0, wall_ns - cpu_ns),
            preemptions: to.waits.preemptions.saturating_sub(from.waits.preemptions),
        }
    }

    /// Records all up to the last reading.
    pub(crate) fn settle(&mut self, mut record: impl FnMut(ThreadTime)) {
        // These take files to read, and change only for a thread that runs.
        if self.latest.cpu_ns > self.recorded.cpu_ns {
            self.latest.waits = Waits::of(self.tid).unwrap_or(self.latest.waits);
        }
        let stretch = self.unrecorded();
        if stretch.wall_ns > 0 {
            self.recorded.time += stretch.wall_ns;
            self.recorded.cpu_ns += stretch.cpu_ns;
            self.recorded.kernel_ns += stretch.kernel_ns;
            self.recorded.waits.queued_ns += stretch.queued_ns;
            self.recorded.waits.preemptions += stretch.preemptions;
            record(stretch);
        }
    }
}

fn kernel_ns(tid: Tid) -> Option<i64> {
    Some(CpuClock::Ticked.read(tid)? - CpuClock::User.read(tid)?)
}
