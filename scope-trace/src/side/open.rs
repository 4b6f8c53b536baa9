//! The calls that had not ended when a trace was saved.

use super::record::{Kind, Record, Side, Total};
use crate::wire::wire_struct;

/// One such call. No thread records these: a snapshot adds them, outermost first, also to a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenCall {
    /// Its region.
    pub region: u32,
    /// When it began.
    pub start: i64,
    /// From then to the last moment that its process is known to have lived.
    pub open_ns: i64,
    /// The part of that which was spent in no nested call.
    pub own_ns: i64,
    /// Whether its end seems to have been skipped. The thread was then not in it any more, so the
    /// calls that came after it are no children of it.
    pub is_leaked: bool,
}

impl OpenCall {
    /// Until when it is known to have been open.
    pub fn end(&self) -> i64 {
        self.start.saturating_add(self.open_ns)
    }
}

impl Side for OpenCall {
    const KIND: Kind = Kind::new(10).timed().regional();
    type Total = StillOpen;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        to(Record {
            kind: Self::KIND,
            time: self.start,
            head: self.region,
            words: &[
                self.open_ns as u64,
                self.own_ns as u64,
                self.is_leaked.into(),
            ],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let &[open_ns, own_ns, flags] = record.words.first_chunk()?;
        Some(Self {
            region: record.head,
            start: record.time,
            open_ns: open_ns.try_into().ok()?,
            own_ns: own_ns.min(open_ns) as i64,
            is_leaked: flags & 1 == 1,
        })
    }

    fn total(&self) -> Option<StillOpen> {
        Some(StillOpen {
            region: self.region,
            count: 1,
            leaked: self.is_leaked.into(),
        })
    }
}

/// The open calls of one region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StillOpen {
    /// The region.
    pub region: u32,
    /// How many there are.
    pub count: u64,
    /// How many of those are [leaked](OpenCall::is_leaked).
    pub leaked: u64,
}
wire_struct!(StillOpen: region, count, leaked);

impl Total for StillOpen {
    fn key(&self) -> impl Ord {
        self.region
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.leaked = self.leaked.saturating_add(other.leaked);
    }

    fn region(&mut self) -> Option<&mut u32> {
        Some(&mut self.region)
    }
}
