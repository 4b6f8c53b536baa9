//! The envelope that all side data travels in, and what a kind of it has to provide.

use crate::wire::Wire;

/// Names a kind of record, and says what a carrier must know to pass it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Kind(u16);

impl Kind {
    const TIMED: u16 = 1 << 12;
    const REGIONAL: u16 = 1 << 13;

    /// The kind of this number, from 1 to 4095. A number is never used again for another layout.
    ///
    /// Its records belong to the innermost open call and take its start for their time, which
    /// saves reading the clock.
    pub const fn new(number: u16) -> Self {
        assert!(0 < number && number < Self::TIMED);
        Self(number)
    }

    /// Its records bring a time of their own.
    #[must_use]
    pub const fn timed(self) -> Self {
        Self(self.0 | Self::TIMED)
    }

    /// The head of its records is a region.
    #[must_use]
    pub const fn regional(self) -> Self {
        Self(self.0 | Self::REGIONAL)
    }

    /// Whether it is [`timed`](Self::timed).
    #[inline(always)]
    pub const fn is_timed(self) -> bool {
        self.0 & Self::TIMED != 0
    }

    /// Whether it is [`regional`](Self::regional).
    pub const fn is_regional(self) -> bool {
        self.0 & Self::REGIONAL != 0
    }

    /// The 14 bits that stand for it in a log or a file.
    #[inline(always)]
    pub(crate) const fn bits(self) -> u16 {
        self.0
    }

    pub(crate) const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }
}

/// One piece of side data, of any kind.
///
/// Carriers align `time` to other ranks' clocks, and renumber a regional `head`. They never change
/// `words`, which therefore hold no region, no moment (only durations), and no thread's index
/// (only its native id).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record<'a> {
    /// What it is.
    pub kind: Kind,
    /// Its own time, or the start of the call that it belongs to.
    pub time: i64,
    /// A region, or 32 bits for the kind to use.
    pub head: u32,
    /// The rest: at most [`MAX_WORDS`](Self::MAX_WORDS). A reader ignores any that it does not know.
    pub words: &'a [u64],
}

impl Record<'_> {
    /// Few enough for the smallest chunk that a log shrinks to.
    pub const MAX_WORDS: usize = 500;
}

/// A kind of side data.
pub trait Side: Sized {
    /// Its number.
    const KIND: Kind;
    /// What is left of it in a summary.
    type Total: Total;

    /// Lends itself out as a record.
    fn encode<T>(&self, to: impl FnOnce(Record<'_>) -> T) -> T;
    /// Reads a record of its kind, unless that makes no sense.
    fn decode(record: Record<'_>) -> Option<Self>;
    /// What it adds to the totals, if anything.
    fn total(&self) -> Option<Self::Total>;
}

/// The sum of the records that share a key. There must be far fewer keys than records.
pub trait Total: Clone + Wire {
    /// What records are grouped by.
    fn key(&self) -> impl Ord;
    /// Adds a total that has the same key.
    fn add(&mut self, other: &Self);
    /// The region that it names, if it names one.
    fn region(&mut self) -> Option<&mut u32>;
}

/// The total of a kind that has nothing to group by: a count.
impl Total for u64 {
    fn key(&self) -> impl Ord {}

    fn add(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }

    fn region(&mut self) -> Option<&mut u32> {
        None
    }
}
