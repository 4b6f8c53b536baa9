//! When no worker was in a call. Time is cut into bins, and a bin that any call touches is busy,
//! so memory is bounded and idle time is never overstated.

use std::ops::Range;

const MOST_BINS: u64 = 1 << 20;

/// Takes the workers' calls, in any order.
pub(super) struct Busy {
    span: Range<i64>,
    /// A bin is 2 to this power nanoseconds.
    shift: u32,
    /// How many more calls touch each bin than the one before.
    changes: Vec<i64>,
}

impl Busy {
    pub(super) fn new(span: Range<i64>, calls: u64) -> Self {
        let length = span.end.abs_diff(span.start);
        let bins = calls.saturating_mul(256).clamp(1 << 14, MOST_BINS);
        let shift = (length / bins + 1).next_power_of_two().ilog2();
        Self {
            changes: vec![0; (length >> shift) as usize + 2],
            span,
            shift,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, start: i64, end: i64) {
        let span = &self.span;
        let [first, last] = [start, end].map(|time| {
            (time.clamp(span.start, span.end).abs_diff(span.start) >> self.shift) as usize
        });
        self.changes[first] += 1;
        self.changes[last + 1] -= 1;
    }

    pub(super) fn idle(&self) -> Idle {
        let (mut open, mut idle) = (0, 0);
        let before = self.changes.iter().map(|change| {
            let before = idle;
            open += change;
            idle += u32::from(open == 0);
            before
        });
        Idle {
            start: self.span.start,
            shift: self.shift,
            before: before.collect(),
        }
    }
}

/// The bins that [`Busy`] was left with.
pub(super) struct Idle {
    start: i64,
    shift: u32,
    /// The number of idle bins before each bin.
    before: Vec<u32>,
}

impl Idle {
    /// The idle time from the start until `time`.
    #[inline]
    pub(super) fn until(&self, time: i64) -> u64 {
        let elapsed = time.max(self.start).abs_diff(self.start);
        let bin = ((elapsed >> self.shift) as usize).min(self.before.len() - 2);
        let is_idle = self.before[bin + 1] > self.before[bin];
        let into_bin = elapsed - ((bin as u64) << self.shift);
        (u64::from(self.before[bin]) << self.shift) + if is_idle { into_bin } else { 0 }
    }
}
