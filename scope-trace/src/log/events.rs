//! Replays a stretch of a log that a digest has already read.

use std::io;

use super::counted::OpenCounts;
use super::decode::{Event, Repeats, Sink};
use super::shelf::{Position, Reader, Shelf};
use crate::model::Frame;
use crate::side::{Adopted, Awaited, Record, Side};
use crate::tree::{FrameSplit, FrameTime, Nesting};

/// A place to replay from, and the calls and adoptions that were open there.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    pub(super) reader: Reader,
    pub(super) open: Vec<Event<'static>>,
    pub(super) counts: OpenCounts,
    pub(super) adopted: Adopted,
}

/// A fixed stretch of a log, which stays readable whatever its writer does next.
#[derive(Debug)]
pub struct Events {
    pub(super) shelf: Shelf,
    pub(super) origin: Origin,
    pub(super) end: Position,
    /// The starts of the calls that do not end in this stretch, in order.
    pub(super) unfinished: Vec<i64>,
}

impl Events {
    /// Replays every event.
    fn all(&self, sink: &mut impl Sink) -> io::Result<()> {
        self.origin.open.iter().for_each(|&enter| sink.event(enter));
        self.origin.reader.clone().read(&self.shelf, self.end, sink)
    }

    /// Replays the side data, less what calls were waiting for.
    pub fn records(&self, mut sink: impl FnMut(Record<'_>)) -> io::Result<()> {
        for link in self.origin.adopted.links() {
            link.encode(&mut sink);
        }
        let (mut nesting, mut counts) = (Nesting::default(), self.origin.counts.clone());
        self.all(
            &mut |event: Event<'_>| match event.nest(&mut nesting, &mut ()) {
                Some(Event::LostExits { count }) => _ = nesting.abandon(count as usize),
                Some(Event::Side(logged)) if logged.kind != Awaited::KIND => {
                    if let Some(edge) = logged.edge_reading(&nesting) {
                        let ended = counts.take(&edge, &nesting);
                        return ended.iter().for_each(|(_, call)| call.encode(&mut sink));
                    }
                    logged.give_up(&mut nesting, drop);
                    logged.read(&nesting, &mut sink);
                }
                _ => {}
            },
        )
    }

    /// Hands `sink` the pieces of time that add up to each region's in each of `frames`.
    pub(super) fn frame_times(
        &self,
        frames: &[Frame],
        sink: impl FnMut(FrameTime),
    ) -> io::Result<()> {
        let (mut nesting, mut split) = (Nesting::default(), FrameSplit::new(frames, sink));
        self.completed(|event| _ = event.nest(&mut nesting, &mut split))
    }

    /// Replays the events, less the enters that have no exit.
    pub fn completed(&self, sink: impl FnMut(Event<'_>)) -> io::Result<()> {
        self.completed_into(sink).map(drop)
    }

    /// The same for any sink, which it hands back.
    pub(super) fn completed_into<S: Sink>(&self, inner: S) -> io::Result<S> {
        let unfinished = &self.unfinished[..];
        let mut sink = Completed { unfinished, inner };
        self.all(&mut sink).map(|()| sink.inner)
    }
}

struct Completed<'a, S> {
    unfinished: &'a [i64],
    inner: S,
}

impl<S: Sink> Sink for Completed<'_, S> {
    #[inline(always)]
    fn event(&mut self, event: Event<'_>) {
        match (event, self.unfinished) {
            (Event::Enter { time, .. }, [next, rest @ ..]) if time == *next => {
                self.unfinished = rest
            }
            _ => self.inner.event(event),
        }
    }

    #[inline(always)]
    fn repeats(&mut self, repeats: &mut Repeats<'_>) {
        self.inner.repeats(repeats);
    }

    fn chunk_read(&mut self, words: usize) {
        self.inner.chunk_read(words);
    }
}
