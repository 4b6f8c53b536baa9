//! Where a thread was found, once in each period of its time in user code.

use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// One look at a thread's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// When it was taken.
    pub time: i64,
    /// Index into [`Sampling::frames`](crate::Sampling::frames).
    pub stack: u32,
}

impl Side for Sample {
    const KIND: Kind = Kind::new(3).timed();
    type Total = SampleCount;

    #[inline]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: self.stack,
            words: &[],
        })
    }

    #[inline]
    fn decode(record: Record<'_>) -> Option<Self> {
        Some(Self {
            time: record.time,
            stack: record.head,
        })
    }

    fn total(&self) -> Option<SampleCount> {
        Some(SampleCount { count: 1 })
    }
}

/// How many samples there are. A summary also has them by call path and stack, in
/// [`Sampling::folded`](crate::Sampling::folded).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SampleCount {
    /// The number.
    pub count: u64,
}
wire_struct!(SampleCount: count);

impl Total for SampleCount {
    fn key(&self) -> impl Ord {}

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
    }

    fn region(&mut self) -> Option<&mut u32> {
        None
    }
}
