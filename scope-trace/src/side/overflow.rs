//! What happens when Fortran or C has too many calls of one region open on one thread.

use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// What one region's overflow has cost, once or in total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overflow {
    /// The region.
    pub region: u32,
    /// Calls that were refused for being too deep.
    pub untimed: u64,
    /// Open calls, the outermost first, that are no longer waited for. Whoever reads the log
    /// forgets them, so that a leak takes bounded memory.
    pub given_up: u64,
    /// Whether the cause is skipped ends, and not recursion.
    pub is_leak: bool,
}
wire_struct!(Overflow: region, untimed, given_up, is_leak);

/// When it happened, and an [`Overflow`] that has at most one untimed call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OverflowAt(pub i64, pub Overflow);

impl Side for OverflowAt {
    const KIND: Kind = Kind::new(11).timed().regional();
    type Total = Overflow;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let Self(time, it) = *self;
        to(Record {
            kind: Self::KIND,
            time,
            head: it.region,
            words: &[it.given_up << 2 | it.untimed << 1 | u64::from(it.is_leak)],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let word = record.words.first()?;
        let overflow = Overflow {
            region: record.head,
            untimed: word >> 1 & 1,
            given_up: word >> 2,
            is_leak: word & 1 == 1,
        };
        Some(Self(record.time, overflow))
    }

    fn total(&self) -> Option<Overflow> {
        Some(self.1)
    }
}

impl Total for Overflow {
    fn key(&self) -> impl Ord {
        self.region
    }

    fn add(&mut self, other: &Self) {
        self.untimed = self.untimed.saturating_add(other.untimed);
        self.given_up = self.given_up.saturating_add(other.given_up);
        self.is_leak |= other.is_leak;
    }

    fn region(&mut self) -> Option<&mut u32> {
        Some(&mut self.region)
    }
}
