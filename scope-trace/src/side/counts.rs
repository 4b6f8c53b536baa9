//! What counters counted: raw readings in a log, and each call's own counts in a file.

use super::record::{Kind, Record, Side, Total};
use crate::counter::MAX_COUNTERS;
use crate::wire::Wire;

/// One number for each counter of a process, in the order of their names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Values {
    numbers: [u64; MAX_COUNTERS],
    length: usize,
}

impl Values {
    /// Those in use.
    #[inline]
    pub fn as_slice(&self) -> &[u64] {
        &self.numbers[..self.length]
    }

    /// Each number combined with its like in `other`, where that has none with 0.
    #[inline]
    #[must_use]
    pub fn with(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            numbers: std::array::from_fn(|at| combine(self.numbers[at], other.numbers[at])),
            length: self.length.max(other.length),
        }
    }
}

impl FromIterator<u64> for Values {
    #[inline]
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut values = Self::default();
        for (place, number) in values.numbers.iter_mut().zip(numbers) {
            *place = number;
            values.length += 1;
        }
        values
    }
}

impl Wire for Values {
    fn put(&self, out: &mut Vec<u8>) {
        self.as_slice().to_vec().put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Vec::take(bytes).map(Self::from_iter)
    }
}

/// The counters at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reading {
    /// Changes whenever the counters were off for a while. Two readings can be subtracted only if
    /// they agree in it.
    pub gaps: u64,
    /// Empty if they could not be read. They may wrap around.
    pub values: Values,
}

impl Reading {
    /// What was counted since `earlier`, unless some of that went uncounted.
    #[inline]
    pub fn since(&self, earlier: &Self) -> Option<Values> {
        let counts = self.values.with(&earlier.values, u64::wrapping_sub);
        let is_forwards = counts.as_slice().iter().all(|&count| count as i64 >= 0);
        let are_read = self.values.length > 0 && earlier.values.length > 0;
        (are_read && is_forwards && self.gaps == earlier.gaps).then_some(counts)
    }
}

/// The reading at one edge of a call, which follows its enter or its exit in the log. No file has
/// these: saving turns each pair into a [`CountedCall`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeReading {
    /// The call's region.
    pub region: u32,
    /// Whether the call has ended, or else begun.
    pub is_end: bool,
    /// The counters, just inside the call.
    pub reading: Reading,
}

impl Side for EdgeReading {
    const KIND: Kind = Kind::new(50).regional();
    type Total = NoTotal;

    #[inline]
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let first = self.reading.gaps << 1 | u64::from(self.is_end);
        record(Self::KIND, 0, self.region, first, &self.reading.values, to)
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let (first, values) = record.words.split_first()?;
        Some(Self {
            region: record.head,
            is_end: first & 1 == 1,
            reading: Reading {
                gaps: first >> 1,
                values: values.iter().copied().collect(),
            },
        })
    }

    fn total(&self) -> Option<NoTotal> {
        None
    }
}

/// What was counted in one call. A thread's come in the order in which its calls ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedCall {
    /// When the call began, which tells it from the thread's others.
    pub start: i64,
    /// How long it took, which tells whether a window has cut it.
    pub duration_ns: i64,
    /// What was counted in it and in no nested call that was counted too. Empty if the counters
    /// were off for some of that time.
    pub own: Values,
}

impl Side for CountedCall {
    const KIND: Kind = Kind::new(51).timed();
    type Total = NoTotal;

    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T {
        let first = self.duration_ns as u64;
        record(Self::KIND, self.start, 0, first, &self.own, to)
    }

    fn decode(record: Record<'_>) -> Option<Self> {
        let (&duration_ns, own) = record.words.split_first()?;
        Some(Self {
            start: record.time,
            duration_ns: duration_ns.try_into().ok()?,
            own: own.iter().copied().collect(),
        })
    }

    fn total(&self) -> Option<NoTotal> {
        None
    }
}

/// Lends out a record whose words are `first` and then the values.
#[inline]
fn record<T>(
    kind: Kind,
    time: i64,
    head: u32,
    first: u64,
    values: &Values,
    to: impl FnOnce(Record<'_>) -> T,
) -> T {
    let mut words = [first; 1 + MAX_COUNTERS];
    words[1..].copy_from_slice(&values.numbers);
    to(Record {
        kind,
        time,
        head,
        words: &words[..=values.length],
    })
}

/// The counts of some calls: the columns that a node of a call tree has beside its times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How many calls were counted from end to end.
    pub calls: u64,
    /// The sum of their [own](CountedCall::own) counts.
    pub own: Values,
}
crate::wire::wire_struct!(Counts: calls, own);

impl Counts {
    /// Adds more calls.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.own = self.own.with(&other.own, u64::saturating_add);
    }
}

impl From<&CountedCall> for Counts {
    fn from(call: &CountedCall) -> Self {
        Self {
            calls: u64::from(call.own.length > 0),
            own: call.own,
        }
    }
}

/// In a summary, the counts of one call path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FoldedCounts {
    /// The thread.
    pub thread: u32,
    /// The node of that thread's tree.
    pub node: u32,
    /// What its calls counted.
    pub counts: Counts,
}
crate::wire::wire_struct!(FoldedCounts: thread, node, counts);

/// Counts add up by call path, as [`FoldedCounts`], and so have no total by key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoTotal {}

impl Wire for NoTotal {
    fn put(&self, _: &mut Vec<u8>) {}

    fn take(_: &mut &[u8]) -> Option<Self> {
        None
    }
}

impl Total for NoTotal {
    fn key(&self) -> impl Ord {}

    fn add(&mut self, _: &Self) {}

    fn region(&mut self) -> Option<&mut u32> {
        None
    }
}
