//! What a log adds up to so far. Readers bring it up to date, so each word is added up once.

use std::io;

use super::counted::CountSums;
use super::decode::{Event, Logged, Repeats, Sink};
use super::events::{Events, Origin};
use super::folded::{Folded, Folder};
use super::frame_sums::FrameSums;
use super::mpi_calls::MpiCalls;
use super::repeats::{self, Summing};
use super::shelf::{Position, Reader, Shelf};
use crate::model::Frame;
use crate::os::can_allocate;
use crate::side::{Adopted, Awaited, Caller, Kind, Link, Sample, Side, Totals};
use crate::tree::{FrameTimes, Nesting};

/// Enough to begin following a thread's MPI calls.
const MPI_ROOM: usize = 16 << 10;

/// The sums of a log up to some position.
#[derive(Debug, Default)]
pub struct Digest {
    reader: Reader,
    /// The calls that are open, and the tree of those that have ended.
    pub nesting: Nesting,
    pub(super) side: SideSums,
    /// Only filled in summary mode; otherwise the calls are still there to derive it from.
    pub(super) frame_times: FrameTimes,
    /// Likewise.
    pub(super) samples: Folded,
    /// Where the calls that can still be replayed begin.
    origin: Origin,
    /// The starts of the calls after `origin` whose exits were lost, or that were given up.
    abandoned: Vec<i64>,
}

/// The sums of what is not a call.
#[derive(Debug, Default)]
pub(super) struct SideSums {
    pub(super) totals: Totals,
    pub(super) counts: CountSums,
    /// How many records there were, of any kind.
    pub(super) records: u64,
    /// Whether one was left out of the totals, for lack of memory.
    pub(super) has_gaps: bool,
    adopted: Adopted,
    /// It is large, and few of a program's threads make MPI calls.
    pub(super) mpi: Option<Box<MpiCalls>>,
}

impl SideSums {
    #[inline(never)]
    fn count(&mut self, logged: Logged<'_>, nesting: &mut Nesting, abandoned: &mut Vec<i64>) {
        self.records += 1;
        if let Some(edge) = logged.edge_reading(nesting) {
            return self.counts.take(&edge, nesting);
        }
        logged.give_up(nesting, |start| abandoned.push(start));
        logged.read_at(logged.time(nesting), |record| {
            if !self.make_room(record.kind) {
                self.has_gaps = true;
                return;
            }
            if let Some(mpi) = &mut self.mpi {
                mpi.follow(record, nesting, &mut self.totals);
            }
            if record.kind != Awaited::KIND {
                self.totals.count(record);
            }
            if record.kind == Link::KIND
                && let Some(link) = Link::decode(record)
            {
                self.adopted.follow(link);
            }
        });
    }

    /// A summary adds up while the program runs, which must go on however short memory is.
    fn make_room(&mut self, kind: Kind) -> bool {
        if kind == Caller::KIND && self.mpi.is_none() {
            self.mpi = can_allocate(MPI_ROOM).then(Box::default);
        }
        (kind != Caller::KIND || self.mpi.is_some()) && self.totals.make_room(kind)
    }

    /// Forgets all but the adoptions that have not ended.
    fn reset(&mut self) {
        (self.totals, self.records) = (Totals::default(), self.adopted.links().len() as u64);
        for link in self.adopted.links() {
            link.encode(|record| self.totals.count(record));
        }
        (self.mpi, self.has_gaps) = (None, false);
    }
}

impl Digest {
    pub(super) fn advance(
        &mut self,
        shelf: &Shelf,
        end: Position,
        frames: &[Frame],
        samples: &[Sample],
    ) -> io::Result<()> {
        if frames.is_empty() {
            self.advance_with_samples(shelf, end, samples, &mut ())
        } else {
            self.advance_by_frames(shelf, end, frames, samples)
        }
    }

    /// Its table takes kilobytes of the program's stack, which only a summary should pay.
    #[inline(never)]
    fn advance_by_frames(
        &mut self,
        shelf: &Shelf,
        end: Position,
        frames: &[Frame],
        samples: &[Sample],
    ) -> io::Result<()> {
        let mut times = std::mem::take(&mut self.frame_times);
        let result =
            self.advance_with_samples(shelf, end, samples, &mut FrameSums::new(frames, &mut times));
        self.frame_times = times;
        result
    }

    fn advance_with_samples(
        &mut self,
        shelf: &Shelf,
        end: Position,
        samples: &[Sample],
        inner: &mut impl Summing,
    ) -> io::Result<()> {
        if samples.is_empty() {
            return self.advance_with(shelf, end, inner);
        }
        let mut folded = std::mem::take(&mut self.samples);
        let mut folder = Folder {
            samples,
            folded: &mut folded,
            inner,
        };
        let result = self.advance_with(shelf, end, &mut folder);
        folder.finish(&self.nesting);
        self.samples = folded;
        self.side.records += samples.len() as u64;
        samples
            .iter()
            .for_each(|it| it.encode(|record| self.side.totals.count(record)));
        result
    }

    fn advance_with(
        &mut self,
        shelf: &Shelf,
        end: Position,
        visitor: &mut impl Summing,
    ) -> io::Result<()> {
        let mut adder = Adder {
            nesting: &mut self.nesting,
            side: &mut self.side,
            abandoned: &mut self.abandoned,
            visitor,
        };
        let result = self.reader.read(shelf, end, &mut adder);
        if let Some(mpi) = &mut self.side.mpi {
            mpi.settle(&mut self.nesting, &mut self.side.totals);
        }
        result
    }

    /// How far it has read.
    pub fn position(&self) -> Position {
        self.reader.position
    }

    /// The time of the last enter or exit.
    pub(crate) fn latest(&self) -> i64 {
        self.reader.decoder.latest()
    }

    pub(crate) fn met_damage(&self) -> bool {
        self.reader.decoder.met_damage
    }

    pub(super) fn retained_from(&self) -> Position {
        self.origin.reader.position
    }

    /// The place that it has read up to, for a replay of calls alone.
    pub(super) fn here(&self) -> Origin {
        Origin {
            reader: self.reader,
            open: enters(&self.nesting).collect(),
            ..Origin::default()
        }
    }

    /// Keeps the sums, and gives up the single calls behind them.
    pub fn release_calls(&mut self) {
        self.origin.open.clear();
        self.origin.open.extend(enters(&self.nesting));
        self.origin.adopted.clone_from(&self.side.adopted);
        self.origin.reader = self.reader;
        self.origin.counts.clone_from(&self.side.counts.open);
        self.abandoned.clear();
    }

    /// Forgets all but the open calls.
    pub fn reset(&mut self) {
        self.side.counts.discard_closed_calls();
        self.release_calls();
        self.nesting.discard_closed_calls();
        self.side.reset();
        self.samples = Folded::default();
        self.frame_times = FrameTimes::default();
    }

    /// The events that these sums are made of.
    pub(super) fn events(&self, shelf: Shelf) -> Events {
        self.events_from(None, shelf)
    }

    /// The same, or only those since it was [`here`](Self::here).
    pub(super) fn events_from(&self, origin: Option<&Origin>, shelf: Shelf) -> Events {
        let origin = origin.unwrap_or(&self.origin).clone();
        let is_replayed = |start: &i64| {
            let is_it = |open: &Event| matches!(open, Event::Enter { time, .. } if time == start);
            *start > origin.reader.decoder.latest() || origin.open.iter().any(is_it)
        };
        let open = self.nesting.open_calls().iter().map(|call| call.start);
        let mut unfinished: Vec<i64> = open
            .chain(self.abandoned.iter().copied().filter(is_replayed))
            .collect();
        unfinished.sort_unstable();
        Events {
            shelf,
            origin,
            end: self.position(),
            unfinished,
        }
    }
}

/// The enters of the calls that are open.
fn enters(nesting: &Nesting) -> impl Iterator<Item = Event<'static>> {
    nesting.open_calls().iter().map(|call| Event::Enter {
        region: call.region.0,
        time: call.start,
    })
}

/// Adds events to the parts of a digest.
struct Adder<'a, V> {
    nesting: &'a mut Nesting,
    side: &'a mut SideSums,
    abandoned: &'a mut Vec<i64>,
    visitor: &'a mut V,
}

impl<V: Summing> Sink for Adder<'_, V> {
    #[inline(always)]
    fn event(&mut self, event: Event<'_>) {
        match event.nest(self.nesting, self.visitor) {
            Some(Event::LostExits { count }) => {
                self.abandoned.extend(self.nesting.abandon(count as usize));
            }
            Some(Event::Side(logged)) => self.side.count(logged, self.nesting, self.abandoned),
            _ => {}
        }
    }

    #[inline(always)]
    fn repeats(&mut self, repeats: &mut Repeats<'_>) {
        repeats::nest(repeats, self.nesting, self.visitor);
    }
}
