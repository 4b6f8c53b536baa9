//! The words of a log.
//!
//! | Low 32 bits | High 32 bits | Words that follow | Meaning |
//! |---|---|---|---|
//! | 0 | 0 | | nothing has been written here yet |
//! | region << 2 \| 1 | ticks since the anchor | | enter |
//! | region << 2 \| 2 | ticks since the anchor | | exit |
//! | 3 | rate | time | anchor |
//! | 7 | count | | the exits of that many open calls were lost |
//! | 11 | region | wall time << 1 \| cancelled | a future ended |
//! | 15 | kind | peer << 32 \| tag, communicator, bytes, order | an MPI message |
//!
//! A record's first word is stored last, so whoever sees it sees the rest.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::scale::Scale;
use crate::model::Call;
use crate::side::Message;
use crate::sync::AtomicU64;
use crate::tree::{Nesting, Visitor};
use crate::wire::Wire;

const ENTER: u32 = 1;
const EXIT: u32 = 2;
const ANCHOR: u32 = 3;
const LOST_EXITS: u32 = 7;
const INVOCATION: u32 = 11;
const MESSAGE: u32 = 15;

/// The low half of an enter.
#[inline(always)]
pub fn enter(region: u32) -> u32 {
    region << 2 | ENTER
}

/// The low half of an exit.
#[inline(always)]
pub fn exit(region: u32) -> u32 {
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

/// A future has ended.
#[inline]
pub fn invocation(region: u32, wall_ns: i64, cancelled: bool) -> [u64; 2] {
    [
        word(region, INVOCATION),
        (wall_ns.max(0) as u64) << 1 | u64::from(cancelled),
    ]
}

/// An MPI message.
#[inline]
pub fn message(message: &Message) -> [u64; 5] {
    let Message {
        kind,
        peer,
        tag,
        communicator,
        bytes,
        order,
        ..
    } = *message;
    [
        word(kind as u32, MESSAGE),
        word(peer as u32, tag as u32),
        communicator,
        bytes,
        order,
    ]
}

/// A decoded record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Event {
    /// An enter with its exit right behind it, as most are.
    Leaf(Call),
    Enter {
        region: u32,
        time: i64,
    },
    Exit {
        region: u32,
        time: i64,
    },
    LostExits {
        count: u32,
    },
    Invocation {
        region: u32,
        wall_ns: i64,
        cancelled: bool,
    },
    /// Its `time` is still to be filled in.
    Message(Message),
}

impl Event {
    /// Passes a call's event on to `nesting`, and hands back any other.
    #[inline(always)]
    pub(super) fn nest(self, nesting: &mut Nesting, visitor: &mut impl Visitor) -> Option<Self> {
        match self {
            Self::Leaf(call) => nesting.leaf(call, visitor),
            Self::Enter { region, time } => nesting.enter(region, time, visitor),
            Self::Exit { region, time } => nesting.exit(region, time, visitor),
            other => return Some(other),
        }
        None
    }
}

/// Turns one thread's words into events whose times increase strictly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decoder {
    scale: Scale,
    latest: i64,
}

impl Decoder {
    /// The time of the last enter or exit.
    pub(super) fn latest(&self) -> i64 {
        self.latest
    }

    /// Decodes the records that are there, and returns how many words they took.
    #[inline(always)]
    pub(super) fn decode(&mut self, words: &[AtomicU64], sink: &mut impl FnMut(Event)) -> usize {
        let halves = |at: usize| {
            let word = words.get(at).map_or(0, |word| word.load(Acquire));
            ((word >> 32) as u32, word as u32)
        };
        // A copy can stay in registers.
        let (mut this, mut at) = (*self, 0);
        loop {
            let (high, low) = halves(at);
            let region = low >> 2;
            at += 1;
            match low & 3 {
                ENTER => match (this.time(high), halves(at)) {
                    (start, (ticks, next)) if next == exit(region) => {
                        at += 1;
                        sink(Event::Leaf(Call {
                            region,
                            start,
                            end: this.time(ticks),
                        }));
                    }
                    (time, _) => sink(Event::Enter { region, time }),
                },
                EXIT => sink(Event::Exit {
                    region,
                    time: this.time(high),
                }),
                _ => match decode_rare(high, low, words.get(at..).unwrap_or_default()) {
                    Some((length, Rare::Anchor(scale))) => (at, this.scale) = (at + length, scale),
                    Some((length, Rare::Event(event))) => {
                        at += length;
                        sink(event);
                    }
                    None => break,
                },
            }
        }
        *self = this;
        at - 1
    }

    /// Nesting is rebuilt from the times alone, where a tie would be ambiguous.
    #[inline]
    fn time(&mut self, ticks: u32) -> i64 {
        self.latest = self.scale.ns(ticks).max(self.latest.wrapping_add(1));
        self.latest
    }
}

enum Rare {
    Anchor(Scale),
    Event(Event),
}

/// Returns the record, and how many words of `rest` it has.
#[inline(never)]
fn decode_rare(high: u32, low: u32, rest: &[AtomicU64]) -> Option<(usize, Rare)> {
    let next = |index: usize| rest.get(index).map(|word| word.load(Relaxed));
    Some(match low {
        ANCHOR => (
            1,
            Rare::Anchor(Scale {
                origin_ns: next(0)? as i64,
                rate: high,
            }),
        ),
        LOST_EXITS => (0, Rare::Event(Event::LostExits { count: high })),
        INVOCATION => {
            let (wall_ns, cancelled) = ((next(0)? >> 1) as i64, next(0)? & 1 == 1);
            (
                1,
                Rare::Event(Event::Invocation {
                    region: high,
                    wall_ns,
                    cancelled,
                }),
            )
        }
        MESSAGE => {
            let message = Message {
                time: 0,
                kind: Wire::take(&mut [high as u8].as_slice())?,
                peer: (next(0)? >> 32) as i32,
                tag: next(0)? as i32,
                communicator: next(1)?,
                bytes: next(2)?,
                order: next(3)?,
            };
            (4, Rare::Event(Event::Message(message)))
        }
        _ => return None,
    })
}
