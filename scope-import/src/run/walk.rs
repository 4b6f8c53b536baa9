//! Leads a visitor through the calls of one thread, nested as they were made.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::tree::{
    CallTree, Closed, FrameSplit, FrameTime, FrameTimes, Nesting, Node, Open, Visitor,
};
use scope_trace::{Call, Frames};

use super::calls::Calls;
use super::marks::{Grafts, Mark};
use super::polls::Unfolder;
use crate::error::Result;
use crate::input::{Companion, Rank};

impl Rank {
    /// The calls of one of [`threads`](Self::threads), in start order and the longer first on a tie.
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))?;
    /// let run = scope_import::Run::open(["cloverleaf/base"])?;
    /// for call in run.ranks()[0].calls(0)?.take(10) {
    ///     let call = call?;
    ///     println!("{} took {} ns", run.name(call.region), call.end - call.start);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a file can no longer be read, or has changed since the run was opened.
    pub fn calls(&self, thread: usize) -> Result<Calls<'_>> {
        Calls::of_thread(self, ThreadId::at(thread))
    }

    /// Leads `visitor` through a thread's calls, and returns the tree that its nodes refer to.
    /// Those that are still open come as calls of their stand-ins. A summary has its tree, but
    /// nothing to visit.
    pub(crate) fn walk(&self, thread: ThreadId, visitor: &mut impl Visitor) -> Result<CallTree> {
        if let Some(nodes) = &self.thread(thread).summary {
            return Ok(self.thread(thread).summary_tree(nodes).0);
        }
        let mut watched = Watched {
            visitor,
            crossings: BTreeSet::new(),
            polls: Unfolder::of(self, thread)?,
        };
        let mut nesting = Nesting::default();
        let mut open = self.thread(thread).enclosing_calls().peekable();
        let mut depth = 0;
        Calls::of_thread(self, thread)?.for_each_block(|mut calls| {
            while !calls.is_empty() {
                let is_earlier =
                    |call: &Call| open.peek().is_none_or(|next| call.start < next.start);
                let (before, rest) = calls.split_at(calls.partition_point(is_earlier));
                nesting.push_all(before, &mut watched);
                if let Some(next) = open.next_if(|_| !rest.is_empty()) {
                    push_open(next, &mut depth, &mut nesting, &mut watched);
                }
                calls = rest;
            }
        })?;
        open.for_each(|next| push_open(next, &mut depth, &mut nesting, &mut watched));
        Ok(self.finish_walk(nesting, watched))
    }

    /// As [`walk`](Self::walk), with the calls that `marks` name under their parents among `paths`.
    /// A visitor's `outer` is still the calls that are open on this thread.
    pub(crate) fn walk_marked(
        &self,
        thread: ThreadId,
        mut marks: impl Iterator<Item = Result<Mark>>,
        paths: &[Node],
        visitor: &mut impl Visitor,
    ) -> Result<CallTree> {
        let mut watched = Watched {
            visitor,
            crossings: BTreeSet::new(),
            polls: Unfolder::of(self, thread)?,
        };
        let (mut nesting, mut grafts) = (Nesting::default(), Grafts::new(paths));
        let (mut calls, mut next) = (self.whole_calls(thread)?, marks.next().transpose()?);
        for begun in 0.. {
            let mut parent = None;
            while let Some(mark) = next.take_if(|mark| mark.calls_before == begun) {
                match (grafts.copy(mark.path, &mut nesting), mark.helped) {
                    (Some(node), Some((from, to))) => nesting.help(node, from, to, &mut watched),
                    (node, _) => parent = Some(node),
                }
                next = marks.next().transpose()?;
            }
            let Some(call) = calls.next() else { break };
            nesting.push_under(parent, call?.shown, &mut watched);
        }
        Ok(self.finish_walk(nesting, watched))
    }

    fn finish_walk(&self, mut nesting: Nesting, mut watched: Watched<impl Visitor>) -> CallTree {
        nesting.finish(&mut watched);
        let mut crossings = self
            .crossings
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        crossings.append(&mut watched.crossings);
        let mut tree = nesting.into_tree();
        if let Some(polls) = watched.polls {
            polls.correct(&mut tree);
        }
        tree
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
        for thread in self.thread_ids() {
            let open =
                BTreeSet::from_iter(self.thread(thread).enclosing_calls().map(|it| it.region));
            let add = |piece: FrameTime| {
                if !open.contains(&piece.region) {
                    sums.add(piece);
                }
            };
            self.walk(thread, &mut FrameSplit::new(&frames.list, add))?;
        }
        if sums.has_gaps() {
            return Err(std::io::Error::from(std::io::ErrorKind::OutOfMemory).into());
        }
        let mut times: Vec<_> = sums.iter().copied().collect();
        times.sort_unstable_by_key(|time| (time.frame, time.region));
        Ok(times)
    }
}

/// Adds a call that is open within `depth` others. One within a completed call, which a merged
/// driver can have, is left out: it would take that call's own time.
#[cold]
#[inline(never)]
fn push_open(call: Call, depth: &mut usize, nesting: &mut Nesting, visitor: &mut impl Visitor) {
    nesting.close_until(call.start, visitor);
    if nesting.open_calls().len() == *depth {
        nesting.push(call, visitor);
        *depth += 1;
    }
}

/// Passes everything on to a visitor, and keeps note of crossings for the warnings.
struct Watched<'a, V> {
    visitor: &'a mut V,
    crossings: BTreeSet<(RegionId, RegionId)>,
    polls: Option<Unfolder>,
}

impl<V: Visitor> Visitor for Watched<'_, V> {
    #[inline(always)]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        self.visitor.opened(call, outer);
    }

    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.visitor.ran(call, from, to);
    }

    #[inline(always)]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        if let Some(polls) = &mut self.polls {
            polls.closed(call);
        }
        self.visitor.closed(call, outer);
    }

    fn helped(&mut self, parent: &Open, around: Option<&Open>) {
        self.visitor.helped(parent, around);
    }

    fn crossed(&mut self, first: &Open, second: &Open) {
        self.crossings.insert((
            first.region.min(second.region),
            first.region.max(second.region),
        ));
        self.visitor.crossed(first, second);
    }
}
