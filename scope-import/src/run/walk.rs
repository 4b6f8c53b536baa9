//! Leads a visitor through the calls of one thread, nested as they were made.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use scope_trace::Frames;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::tree::{
    CallTree, Closed, FrameSplit, FrameTime, FrameTimes, Nesting, Open, Visitor,
};

use super::calls::Calls;
use crate::error::Result;
use crate::input::{Companion, Rank};

impl Rank {
    /// The calls of one of [`threads`](Self::threads), in start order and the longer first on a tie.
    ///
    /// # Errors
    /// If a file can no longer be read, or has changed since the run was opened.
    pub fn calls(&self, thread: usize) -> Result<Calls<'_>> {
        Calls::of_thread(self, ThreadId::at(thread))
    }

    /// Leads `visitor` through a thread's calls, and returns the tree that its nodes refer to.
    /// A summary has its tree, but nothing to visit.
    pub(crate) fn walk(&self, thread: ThreadId, visitor: &mut impl Visitor) -> Result<CallTree> {
        if let Some(nodes) = &self.thread(thread).summary {
            let mut tree = CallTree::default();
            tree.merge(nodes, |region| region);
            return Ok(tree);
        }
        let mut watched = Watched {
            visitor,
            crossings: BTreeSet::new(),
        };
        let mut nesting = Nesting::default();
        Calls::of_thread(self, thread)?.for_each_block(|calls| {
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
}

/// Passes everything on to a visitor, and keeps note of crossings for the warnings.
struct Watched<'a, V> {
    visitor: &'a mut V,
    crossings: BTreeSet<(RegionId, RegionId)>,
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
