//! The words of a log.
//!
//! | Low 32 bits | High 32 bits | Words that follow | Meaning |
//! |---|---|---|---|
//! | 0 | 0 | | nothing has been written here yet |
//! | region << 2 \| 1 | ticks since the anchor | | enter |
//! | region << 2 \| 2 | ticks since the anchor | | exit |
//! | 3 | rate | time | anchor |
//! | 7 | count | | the exits of that many open calls were lost |
//! | length << 16 \| kind << 2 | head | `length`, the first a time if the kind is timed | [side data](crate::side) |
//!
//! Version 1 of the journal has no lengths. There, 11 begins a future's end, which has no time,
//! and 15 a message.
//!
//! A record's first word is stored last, so whoever sees it sees the rest.

use super::scale::Scale;
use crate::side::Record;

pub(super) const SIDE: u32 = 0;
pub(super) const ENTER: u32 = 1;
pub(super) const EXIT: u32 = 2;
pub(super) const ANCHOR: u32 = 3;
pub(super) const LOST_EXITS: u32 = 7;

/// The low half of an enter.
#[inline(always)]
pub const fn enter(region: u32) -> u32 {
    region << 2 | ENTER
}

/// The low half of an exit.
#[inline(always)]
pub const fn exit(region: u32) -> u32 {
    region << 2 | EXIT
}

/// Two halves as one word.
#[inline(always)]
pub fn word(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// An anchor, and an enter or exit at that very moment.
pub fn anchored(scale: Scale, tag: u32) -> [u64; 3] {
    [
        word(scale.rate, ANCHOR),
        scale.origin_ns as u64,
        word(0, tag),
    ]
}

/// Says that the exits of the innermost `count` open calls found no room.
pub fn lost_exits(count: u32) -> [u64; 1] {
    [word(count, LOST_EXITS)]
}

/// Lends out a record of side data as two parts, which are to follow each other in the log.
#[inline(always)]
pub fn side<T>(record: Record<'_>, to: impl FnOnce([&[u64]; 2]) -> T) -> T {
    let times = usize::from(record.kind.is_timed());
    let length = (times + record.words.len()) as u32;
    let first = word(
        record.head,
        length << 16 | u32::from(record.kind.bits()) << 2 | SIDE,
    );
    to([&[first, record.time as u64][..1 + times], record.words])
}
