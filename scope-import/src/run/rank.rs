//! One process of a run, and its threads.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use scope::analysis::{
    CallTree, Closed, FrameSplit, FrameTime, FrameTimes, Nesting, Node, Open, Visitor,
};
use scope::trace::{ClockOffset, Frames, Invocations, Message, Traffic, WallAnchor};

use super::clock::Clock;
use super::{Calls, hull};
use crate::error::Result;
use crate::input::{Companion, Slice, Source};

/// One process of a run.
#[derive(Debug, Default)]
pub struct Rank {
    /// Its MPI rank, or 0.
    pub id: u32,
    /// The threads that recorded something. Each Python task counts as one.
    pub threads: Vec<Thread>,
    /// How many calls were made but could not be recorded.
    pub dropped: u64,
    /// Such as `host`, `command`, `directory` and `pid`.
    pub metadata: BTreeMap<String, String>,
    /// The futures that ended, by region.
    pub(crate) invocations: Vec<Invocations>,
    /// What it sent, by receiver.
    pub(crate) traffic: Vec<Traffic>,
    /// As measured. They are already applied to every time that the rank hands out.
    pub(crate) clock_offsets: Vec<ClockOffset>,
    pub(crate) wall_anchor: Option<WallAnchor>,
    pub(crate) frame_count: usize,
    /// Whether it comes from a profile that has totals by region, but no call paths or times.
    pub(crate) is_flat: bool,
    pub(crate) clock: Clock,
    pub(crate) sources: Vec<Source>,
    pub(crate) companion: Option<Companion>,
    /// The pairs of regions that were seen to overlap without nesting.
    pub(crate) crossings: Mutex<BTreeSet<(u32, u32)>>,
}

/// A thread, within which calls nest.
#[derive(Clone, Debug, Default)]
pub struct Thread {
    /// The name that the program gave it, or empty.
    pub name: String,
    /// The operating system's id for it, or 0.
    pub native_id: u64,
    /// Whether the process began with it.
    pub is_main: bool,
    /// From the start of its first call to the end of its last, or `0..0` if it has none.
    pub span: Range<i64>,
    /// Its index in an HDF5 profile's thread table, if the input tells threads apart.
    pub(crate) id: Option<u32>,
    /// Its index in an HDF5 profile's task table, if it is a Python task.
    pub(crate) task: Option<u32>,
    pub(crate) slices: Vec<Slice>,
    /// The call tree that stands in for the calls in a summary.
    pub(crate) summary: Option<Vec<Node>>,
}

impl Thread {
    /// How many calls it made.
    pub fn call_count(&self) -> u64 {
        let folded = self.summary.iter().flatten().map(|node| node.stats.calls);
        let single = self.slices.iter().map(|slice| slice.calls);
        folded.chain(single).fold(0, u64::saturating_add)
    }
}

impl Rank {
    /// From the start of its first call to the end of its last, or `0..0` if it has none.
    pub fn span(&self) -> Range<i64> {
        hull(self.threads.iter().map(|thread| thread.span.clone()))
    }

    /// How many calls it made.
    pub fn call_count(&self) -> u64 {
        self.threads
            .iter()
            .map(Thread::call_count)
            .fold(0, u64::saturating_add)
    }

    /// Whether it has only totals, and no single calls to stream.
    pub fn is_summary(&self) -> bool {
        self.threads.iter().any(|thread| thread.summary.is_some())
    }

    /// The index of the thread that the process began with, or else of the one that spans the most.
    pub(crate) fn main_thread(&self) -> Option<usize> {
        let threads = self.threads.iter().enumerate().rev();
        let claim = |thread: &Thread| {
            let length = thread.span.end.saturating_sub(thread.span.start);
            (thread.call_count() > 0, thread.is_main, length)
        };
        threads
            .max_by_key(|(_, thread)| claim(thread))
            .map(|(index, _)| index)
    }

    /// What to call a thread: its name, or else `main` or `thread 3`.
    pub(crate) fn thread_label(&self, thread: usize) -> String {
        match &self.threads[thread] {
            Thread { name, .. } if !name.is_empty() => name.clone(),
            Thread { is_main: true, .. } => "main".to_owned(),
            _ => format!("thread {thread}"),
        }
    }

    /// The calls of one of [`threads`](Self::threads), in start order and the longer first on a tie.
    ///
    /// # Errors
    /// If a file can no longer be read, or has changed since the run was opened.
    pub fn calls(&self, thread: usize) -> Result<Calls<'_>> {
        Calls::new(self, &self.threads[thread].slices)
    }

    /// Leads `visitor` through a thread's calls, and returns the tree that its nodes refer to.
    /// A summary has its tree, but nothing to visit.
    pub(crate) fn walk(&self, thread: usize, visitor: &mut impl Visitor) -> Result<CallTree> {
        if let Some(nodes) = &self.threads[thread].summary {
            let mut tree = CallTree::default();
            tree.merge(nodes, |region| region);
            return Ok(tree);
        }
        let mut watched = Watched {
            visitor,
            crossings: BTreeSet::new(),
        };
        let mut nesting = Nesting::default();
        self.calls(thread)?.for_each_block(|calls| {
            for &call in calls {
                nesting.push(call, &mut watched);
            }
        })?;
        nesting.finish(&mut watched);
        let mut crossings = self
            .crossings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        crossings.append(&mut watched.crossings);
        Ok(nesting.into_tree())
    }

    /// Reads its frames.
    pub(crate) fn frames(&self) -> Result<Frames> {
        let Some(companion) = self.companion.as_ref().filter(|_| self.frame_count > 0) else {
            return Ok(Frames::default());
        };
        let mut frames = companion.extras()?.frames;
        for frame in &mut frames.list {
            (frame.start, frame.end) = (self.clock.align(frame.start), self.clock.align(frame.end));
        }
        Ok(frames)
    }

    /// The time of each region in each of `frames`, over all threads, ordered by frame and region.
    /// A summary has these only for its own [`frames`](Self::frames).
    pub(crate) fn frame_times(&self, frames: &Frames) -> Result<Vec<FrameTime>> {
        if self.is_summary() {
            return self
                .companion
                .as_ref()
                .map_or(Ok(Vec::new()), Companion::frame_times);
        }
        let mut sums = FrameTimes::default();
        for thread in 0..self.threads.len() {
            self.walk(
                thread,
                &mut FrameSplit::new(&frames.list, |piece| sums.add(piece)),
            )?;
        }
        if sums.has_gaps() {
            return Err(std::io::Error::from(std::io::ErrorKind::OutOfMemory).into());
        }
        let mut times: Vec<_> = sums.iter().copied().collect();
        times.sort_unstable_by_key(|time| (time.frame, time.region));
        Ok(times)
    }

    /// Whether it recorded single MPI messages.
    pub(crate) fn has_messages(&self) -> bool {
        self.companion
            .as_ref()
            .is_some_and(|companion| !companion.messages.is_empty())
    }

    /// The MPI messages of a thread in the order it recorded them. No file is held open between blocks.
    pub(crate) fn messages(&self, thread: usize) -> impl Iterator<Item = Result<Message>> + '_ {
        let messages = self
            .companion
            .iter()
            .flat_map(move |c| c.messages_of(thread));
        messages.map(|message| {
            message.map(|message| Message {
                time: self.clock.align(message.time),
                ..message
            })
        })
    }
}

/// Passes everything on to a visitor, and keeps note of crossings for the warnings.
struct Watched<'a, V> {
    visitor: &'a mut V,
    crossings: BTreeSet<(u32, u32)>,
}

impl<V: Visitor> Visitor for Watched<'_, V> {
    #[inline]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        self.visitor.opened(call, outer);
    }

    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.visitor.ran(call, from, to);
    }

    #[inline]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        self.visitor.closed(call, outer);
    }

    fn crossed(&mut self, first: &Open, second: &Open) {
        self.crossings.insert((
            first.region.min(second.region),
            first.region.max(second.region),
        ));
        self.visitor.crossed(first, second);
    }
}
