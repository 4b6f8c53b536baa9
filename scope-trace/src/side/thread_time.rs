//! A thread's time by the kernel's account, which also covers what samples cannot see.

use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// What a thread did in a stretch of time. For `wall_ns - cpu_ns` of it, it was off the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadTime {
    /// The end of the stretch.
    pub time: i64,
    /// The thread's native id.
    pub thread: u64,
    /// The length of the stretch.
    pub wall_ns: i64,
    /// The part of that on a CPU.
    pub cpu_ns: i64,
    /// The part of that in the kernel, which counts it in ticks of some milliseconds.
    pub kernel_ns: i64,
    /// The part of the time off the CPU in which it was ready to run, and had to wait for one. For
    /// the rest it slept or blocked by its own choice.
    pub queued_ns: i64,
    /// How often it was taken off a CPU while it could have gone on.
    pub preemptions: u64,
}

impl Side for ThreadTime {
    const KIND: Kind = Kind::new(4).timed();
    type Total = ThreadTimes;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let [wall, cpu, kernel] = [self.wall_ns, self.cpu_ns, self.kernel_ns].map(|ns| ns as u64);
        let queued = self.queued_ns as u64;
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: 0,
            words: &[self.thread, wall, cpu, kernel, queued, self.preemptions],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let &[thread, wall, cpu, kernel, queued, preemptions] = record.words.first_chunk()?;
        Some(Self {
            time: record.time,
            thread,
            wall_ns: wall.try_into().ok()?,
            cpu_ns: cpu.try_into().ok()?,
            kernel_ns: kernel.try_into().ok()?,
            queued_ns: queued.try_into().ok()?,
            preemptions,
        })
    }

    fn total(&self) -> Option<ThreadTimes> {
        Some(ThreadTimes {
            thread: self.thread,
            start: self.time.saturating_sub(self.wall_ns),
            wall_ns: self.wall_ns,
            cpu_ns: self.cpu_ns,
            kernel_ns: self.kernel_ns,
            queued_ns: self.queued_ns,
            preemptions: self.preemptions,
        })
    }
}

/// The sums of one thread's stretches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadTimes {
    /// The thread's native id.
    pub thread: u64,
    /// When the first began.
    pub start: i64,
    /// For how long it was watched.
    pub wall_ns: i64,
    /// The part of that on a CPU.
    pub cpu_ns: i64,
    /// The part of that in the kernel.
    pub kernel_ns: i64,
    /// For how long it waited for a CPU.
    pub queued_ns: i64,
    /// How often it was taken off one.
    pub preemptions: u64,
}
wire_struct!(ThreadTimes: thread, start, wall_ns, cpu_ns, kernel_ns, queued_ns, preemptions);

impl Total for ThreadTimes {
    fn key(&self) -> impl Ord {
        self.thread
    }

    fn add(&mut self, other: &Self) {
        self.start = self.start.min(other.start);
        self.wall_ns = self.wall_ns.saturating_add(other.wall_ns);
        self.cpu_ns = self.cpu_ns.saturating_add(other.cpu_ns);
        self.kernel_ns = self.kernel_ns.saturating_add(other.kernel_ns);
        self.queued_ns = self.queued_ns.saturating_add(other.queued_ns);
        self.preemptions = self.preemptions.saturating_add(other.preemptions);
    }

    fn region(&mut self) -> Option<&mut u32> {
        None
    }
}
