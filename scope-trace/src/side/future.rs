//! The life of a future, of which the calls show only the polls.

use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// A future has completed, or was dropped before it had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FutureEnd {
    /// The region of its polls.
    pub region: u32,
    /// When it ended.
    pub time: i64,
    /// How long ago its first poll began.
    pub wall_ns: i64,
    /// Whether it was dropped.
    pub cancelled: bool,
}

impl Side for FutureEnd {
    const KIND: Kind = Kind::new(2).timed().regional();
    type Total = Invocations;

    #[inline]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: self.region,
            words: &[(self.wall_ns.max(0) as u64) << 1 | u64::from(self.cancelled)],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let word = record.words.first()?;
        Some(Self {
            region: record.head,
            time: record.time,
            wall_ns: (word >> 1) as i64,
            cancelled: word & 1 == 1,
        })
    }

    fn total(&self) -> Option<Invocations> {
        Some(Invocations {
            region: self.region,
            count: 1,
            cancelled: self.cancelled.into(),
            wall_ns: self.wall_ns,
        })
    }
}

/// The futures of one region. Each of their polls is a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Invocations {
    /// The region.
    pub region: u32,
    /// How many completed or were cancelled.
    pub count: u64,
    /// How many of those were cancelled.
    pub cancelled: u64,
    /// The sum of their times from first poll to end, waiting included.
    pub wall_ns: i64,
}
wire_struct!(Invocations: region, count, cancelled, wall_ns);

impl Total for Invocations {
    fn key(&self) -> impl Ord {
        self.region
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.cancelled = self.cancelled.saturating_add(other.cancelled);
        self.wall_ns = self.wall_ns.saturating_add(other.wall_ns);
    }

    fn region(&mut self) -> Option<&mut u32> {
        Some(&mut self.region)
    }
}
