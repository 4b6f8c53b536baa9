//! Turns the words of a log back into events.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use smallvec::SmallVec;

use super::event::{ANCHOR, ENTER, EXIT, LOST_EXITS, SIDE, enter, exit};
use super::scale::Scale;
use crate::counter::MAX_COUNTERS;
use crate::ids::RegionId;
use crate::model::Call;
use crate::side::{EdgeReading, FutureEnd, Kind, Link, Message, OverflowAt, Record, Side};
use crate::sync::AtomicU64;
use crate::tree::{Nesting, Visitor};

const VERSION_1_FUTURE_END: u32 = 11;
const VERSION_1_MESSAGE: u32 = 15;

/// What a thread did.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Event<'a> {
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
    Side(Logged<'a>),
}

impl Event<'_> {
    /// Passes a call's event on to `nesting`, and hands back any other.
    #[inline(always)]
    pub(super) fn nest(self, nesting: &mut Nesting, visitor: &mut impl Visitor) -> Option<Self> {
        match self {
            Self::Leaf(call) => nesting.leaf(call, visitor),
            Self::Enter { region, time } => nesting.enter(RegionId(region), time, visitor),
            Self::Exit { region, time } => nesting.exit(RegionId(region), time, visitor),
            other => return Some(other),
        }
        None
    }
}

/// A record of side data, where it stands in the log.
#[derive(Clone, Copy, Debug)]
pub struct Logged<'a> {
    pub(super) kind: Kind,
    head: u32,
    time: Option<i64>,
    words: &'a [AtomicU64],
}

impl Logged<'_> {
    /// Has `nesting` forget the calls that this record gives up, if any, and hands over their starts.
    #[inline]
    pub(super) fn give_up(self, nesting: &mut Nesting, sink: impl FnMut(i64)) {
        if self.kind == OverflowAt::KIND
            && let Some(OverflowAt(_, overflow)) = self.read(nesting, OverflowAt::decode)
            && overflow.given_up > 0
        {
            nesting.give_up(overflow.region, overflow.given_up, sink);
        }
    }

    /// The reading of the counters that it holds, if it is one.
    #[inline]
    pub(super) fn edge_reading(self, nesting: &Nesting) -> Option<EdgeReading> {
        (self.kind == EdgeReading::KIND).then(|| self.read(nesting, EdgeReading::decode))?
    }

    /// Lends out the record. `nesting` has followed its thread up to it.
    #[inline]
    pub(super) fn read<T>(self, nesting: &Nesting, to: impl FnOnce(Record<'_>) -> T) -> T {
        self.read_at(self.time(nesting), to)
    }

    /// Its own time, or the start of the call that it is in.
    #[inline]
    pub(super) fn time(self, nesting: &Nesting) -> i64 {
        let call = nesting.open_calls().last().map(|call| call.start);
        self.time.or(call).unwrap_or(nesting.now())
    }

    /// Lends out the record, given its [`time`](Self::time).
    #[inline]
    pub(super) fn read_at<T>(self, time: i64, to: impl FnOnce(Record<'_>) -> T) -> T {
        let words = self.words.iter().map(|word| word.load(Relaxed));
        to(Record {
            kind: self.kind,
            time,
            head: self.head,
            words: &SmallVec::<[u64; 1 + MAX_COUNTERS]>::from_iter(words),
        })
    }
}

/// Takes a thread's events.
pub(super) trait Sink {
    fn event(&mut self, event: Event<'_>);

    /// May take some of the leaves that repeat the last event. The rest come as events.
    #[inline(always)]
    fn repeats(&mut self, _: &mut Repeats<'_>) {}

    /// It has had the events of so many more words: all that there were in one chunk.
    fn chunk_read(&mut self, _words: usize) {}
}

impl<F: FnMut(Event<'_>)> Sink for F {
    #[inline(always)]
    fn event(&mut self, event: Event<'_>) {
        self(event);
    }
}

/// The leaves of one region that follow each other, as a loop around a small function makes them.
#[derive(Clone, Copy)]
pub(super) struct Repeats<'a> {
    pub(super) region: u32,
    decoder: Decoder,
    rest: &'a [AtomicU64],
}

impl Repeats<'_> {
    /// Takes the next, if there is one that ends before `limit`.
    #[inline(always)]
    pub(super) fn next_before(&mut self, limit: i64) -> Option<Call> {
        let (pair, rest) = self.rest.split_first_chunk::<2>()?;
        let (first, second) = (pair[0].load(Acquire), pair[1].load(Acquire));
        let (region, mut decoder) = (self.region, self.decoder);
        if (first as u32, second as u32) != (enter(region), exit(region)) {
            return None;
        }
        let start = decoder.time((first >> 32) as u32);
        let end = decoder.time((second >> 32) as u32);
        (end < limit).then(|| {
            (self.decoder, self.rest) = (decoder, rest);
            Call { region, start, end }
        })
    }
}

/// Turns one thread's words into events whose times increase strictly.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decoder {
    scale: Scale,
    latest: i64,
    /// It met a word that no writer writes, and had to skip the rest of that chunk.
    pub(super) met_damage: bool,
}

impl Decoder {
    /// The time of the last enter or exit.
    pub(super) fn latest(&self) -> i64 {
        self.latest
    }

    /// Decodes the records that are there, and returns how many words they took.
    ///
    /// The sink is inlined here, and this is not, so that the loop has the registers to itself.
    #[inline(never)]
    pub(super) fn decode(&mut self, words: &[AtomicU64], sink: &mut impl Sink) -> usize {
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
                        let end = this.time(ticks);
                        sink.event(Event::Leaf(Call { region, start, end }));
                        if halves(at).1 == low {
                            let mut repeats = Repeats {
                                region,
                                decoder: this,
                                rest: &words[at..],
                            };
                            sink.repeats(&mut repeats);
                            (this, at) = (repeats.decoder, words.len() - repeats.rest.len());
                        }
                    }
                    (time, _) => sink.event(Event::Enter { region, time }),
                },
                EXIT => sink.event(Event::Exit {
                    region,
                    time: this.time(high),
                }),
                _ => match decode_rare(high, low, words.get(at..).unwrap_or_default()) {
                    Some((length, Rare::Anchor(scale))) => (at, this.scale) = (at + length, scale),
                    Some((length, Rare::Event(mut event))) => {
                        at += length;
                        // Which calls a link has inside it is told from the times too.
                        if let Event::Side(logged) = &mut event
                            && logged.kind == Link::KIND
                        {
                            logged.time = logged.time.map(|time| this.in_order(time));
                        }
                        sink.event(event);
                    }
                    Some((_, Rare::Damage)) => {
                        this.met_damage = true;
                        break;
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
        self.in_order(self.scale.ns(ticks))
    }

    #[inline(always)]
    fn in_order(&mut self, time: i64) -> i64 {
        self.latest = time.max(self.latest.wrapping_add(1));
        self.latest
    }
}

enum Rare<'a> {
    Anchor(Scale),
    Event(Event<'a>),
    Damage,
}

/// Returns the record, and how many words of `rest` it has. Nothing means the end of the words.
#[inline(never)]
fn decode_rare(high: u32, low: u32, rest: &[AtomicU64]) -> Option<(usize, Rare<'_>)> {
    let first = || Some(rest.first()?.load(Relaxed) as i64);
    let side = |kind, length: usize, has_time: bool| {
        let logged = Logged {
            kind,
            head: high,
            time: first().filter(|_| has_time),
            words: rest.get(usize::from(has_time)..length)?,
        };
        Some((length, Rare::Event(Event::Side(logged))))
    };
    match low {
        0 if high == 0 => None,
        ANCHOR => Some((
            1,
            Rare::Anchor(Scale {
                origin_ns: first()?,
                rate: high,
            }),
        )),
        LOST_EXITS => Some((0, Rare::Event(Event::LostExits { count: high }))),
        VERSION_1_FUTURE_END => side(FutureEnd::KIND, 1, false),
        VERSION_1_MESSAGE => side(Message::KIND, 4, false),
        _ if low & 3 == SIDE
            && low as u16 != 0
            && (low >> 16) as usize <= 1 + Record::MAX_WORDS =>
        {
            let kind = Kind::from_bits(low as u16 >> 2);
            side(kind, (low >> 16) as usize, kind.is_timed())
        }
        _ => Some((0, Rare::Damage)),
    }
}
