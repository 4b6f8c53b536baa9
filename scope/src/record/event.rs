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

use super::sync::AtomicU64;
use crate::clock::Scale;
use crate::trace::Message;
use crate::trace::wire::Wire;

const ENTER: u32 = 1;
const EXIT: u32 = 2;
const ANCHOR: u32 = 3;
const LOST_EXITS: u32 = 7;
const INVOCATION: u32 = 11;
const MESSAGE: u32 = 15;

/// The low half of an enter.
#[inline(always)]
pub(super) fn enter(region: u32) -> u32 {
    region << 2 | ENTER
}

/// The low half of an exit.
#[inline(always)]
pub(super) fn exit(region: u32) -> u32 {
    region << 2 | EXIT
}

#[inline(always)]
pub(super) fn word(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// An anchor, and an enter or exit at that very moment.
pub(super) fn anchored(scale: Scale, tag: u32) -> [u64; 3] {
    [
        word(scale.rate, ANCHOR),
        scale.origin_ns as u64,
        word(0, tag),
    ]
}

pub(super) fn lost_exits(count: u32) -> [u64; 1] {
    [word(count, LOST_EXITS)]
}

#[inline]
pub(super) fn invocation(region: u32, wall_ns: i64, cancelled: bool) -> [u64; 2] {
    [
        word(region, INVOCATION),
        (wall_ns.max(0) as u64) << 1 | u64::from(cancelled),
    ]
}

#[inline]
pub(super) fn message(message: &Message) -> [u64; 5] {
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
pub(super) enum Event {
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
    #[inline]
    pub(super) fn decode(&mut self, words: &[AtomicU64], sink: &mut impl FnMut(Event)) -> usize {
        let mut at = 0;
        while let Some(first) = words.get(at) {
            let first = first.load(Acquire);
            let (high, low) = ((first >> 32) as u32, first as u32);
            at += 1;
            match low & 3 {
                ENTER => sink(Event::Enter {
                    region: low >> 2,
                    time: self.time(high),
                }),
                EXIT => sink(Event::Exit {
                    region: low >> 2,
                    time: self.time(high),
                }),
                _ => match self.decode_rare(high, low, &words[at..]) {
                    Some((length, event)) => {
                        at += length;
                        event.into_iter().for_each(&mut *sink);
                    }
                    None => return at - 1,
                },
            }
        }
        at
    }

    /// Nesting is rebuilt from the times alone, where a tie would be ambiguous.
    #[inline]
    fn time(&mut self, ticks: u32) -> i64 {
        self.latest = self.scale.ns(ticks).max(self.latest.wrapping_add(1));
        self.latest
    }

    /// Returns how many words of `rest` the record has, and its event if it is one.
    #[inline(never)]
    fn decode_rare(
        &mut self,
        high: u32,
        low: u32,
        rest: &[AtomicU64],
    ) -> Option<(usize, Option<Event>)> {
        let next = |index: usize| rest.get(index).map(|word| word.load(Relaxed));
        match low {
            ANCHOR => {
                self.scale = Scale {
                    origin_ns: next(0)? as i64,
                    rate: high,
                };
                Some((1, None))
            }
            LOST_EXITS => Some((0, Some(Event::LostExits { count: high }))),
            INVOCATION => {
                let (wall_ns, cancelled) = ((next(0)? >> 1) as i64, next(0)? & 1 == 1);
                Some((
                    1,
                    Some(Event::Invocation {
                        region: high,
                        wall_ns,
                        cancelled,
                    }),
                ))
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
                Some((4, Some(Event::Message(message))))
            }
            _ => None,
        }
    }
}
