//! Many short calls that are kept as one.

use super::record::{Kind, Record, Side};

/// Says that a call stands for several polls that found nothing. It lasts as long as they did
/// together, and lies within the time that they were spread over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Polls {
    /// The start of the call.
    pub time: i64,
    /// How many there were: at least one.
    pub count: u32,
    /// The duration of the shortest.
    pub min_ns: i64,
    /// That of the longest.
    pub max_ns: i64,
}

impl Side for Polls {
    const KIND: Kind = Kind::new(61);
    type Total = u64;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        to(Record {
            kind: Self::KIND,
            time: self.time,
            head: self.count,
            words: &[self.min_ns as u64, self.max_ns as u64],
        })
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let &[min_ns, max_ns] = record.words.first_chunk()?;
        (record.head > 0 && min_ns <= max_ns).then_some(Self {
            time: record.time,
            count: record.head,
            min_ns: min_ns as i64,
            max_ns: max_ns.try_into().ok()?,
        })
    }

    fn total(&self) -> Option<u64> {
        Some(self.count.into())
    }
}
