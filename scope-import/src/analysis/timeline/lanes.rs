//! Chooses the threads that get a lane, and shares the budget among their ranks.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use scope_trace::Call;
use scope_trace::ids::{RankId, ThreadId};
use scope_trace::tree::{Open, Visitor};

use super::block::NO_REGION;
use super::reducer::Reducer;
use crate::analysis::pass::{self, Analysis, Maybe, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::run::{Rank, Run};

/// How much a timeline may hold.
#[derive(Clone, Copy)]
pub struct Detail {
    pub blocks: usize,
    pub lanes: usize,
}

/// The lanes of one rank. Their times count from the start of the run.
pub struct RankLanes<'a> {
    pub rank: &'a Rank,
    /// The thread of each lane.
    pub threads: Vec<ThreadId>,
    pub reducer: Reducer,
}

/// The analysis that gives [`RankLanes`].
pub struct LaneReducer<'a> {
    run: &'a Run,
    detail: Detail,
    origin: i64,
    all_fit: bool,
    /// The ranks that get lanes, spread evenly over the run's.
    kept: Vec<RankId>,
    /// The ranks that get more detail than the others.
    featured: Vec<RankId>,
    reduced: Mutex<BTreeMap<RankId, (Vec<ThreadId>, Reducer)>>,
}

impl<'a> LaneReducer<'a> {
    pub fn new(run: &'a Run, detail: Detail) -> Self {
        let ranks = Vec::from_iter(run.ranks().iter().filter(|rank| has_calls(rank)));
        let kept = ranks
            .iter()
            .step_by(ranks.len().div_ceil(detail.lanes).max(1));
        let kept = Vec::from_iter(kept.map(|rank| rank.id()));
        Self {
            run,
            detail,
            origin: run.span().start,
            all_fit: run.call_count() <= detail.blocks as u64,
            featured: Vec::from_iter(kept.first().copied()),
            kept,
            reduced: Mutex::default(),
        }
    }

    /// The `featured` ranks are those that findings name, which are known only after the pass.
    /// In a run of so many ranks that each had little room, those few are read again with more.
    pub fn into_lanes(
        mut self,
        featured: impl Iterator<Item = RankId>,
    ) -> Result<Vec<RankLanes<'a>>> {
        let run = self.run;
        for rank in featured.filter_map(|id| run.find_rank(id)) {
            let before = self.budget(rank);
            self.featured.push(rank.id());
            if self.budget(rank) != before {
                pass::read_rank(rank, &self)?;
            }
        }
        let lanes = |(id, (threads, reducer))| {
            Some(RankLanes {
                rank: run.find_rank(id)?,
                threads,
                reducer,
            })
        };
        Ok(unlocked(self.reduced)
            .into_iter()
            .filter_map(lanes)
            .collect())
    }

    /// How many blocks a rank may have, if it gets lanes.
    fn budget(&self, rank: &Rank) -> Option<usize> {
        let (blocks, is_featured) = (self.detail.blocks, self.featured.contains(&rank.id()));
        let gets_lanes =
            has_calls(rank) && (is_featured || self.kept.binary_search(&rank.id()).is_ok());
        gets_lanes.then(|| match self.all_fit {
            true => usize::MAX,
            false if is_featured => (blocks / self.kept.len()).max(blocks / 50),
            false => blocks / self.kept.len(),
        })
    }
}

fn has_calls(rank: &Rank) -> bool {
    !rank.is_summary() && rank.threads.iter().any(|thread| thread.walked_calls() > 0)
}

/// The main thread, then those with the most calls, in their own order.
fn busiest_threads(rank: &Rank, most: usize) -> Vec<ThreadId> {
    let main = rank.main_thread();
    let calls = |thread: ThreadId| rank.thread(thread).walked_calls();
    let mut threads = Vec::from_iter(rank.thread_ids().filter(|&thread| calls(thread) > 0));
    threads.sort_by_cached_key(|&thread| (Some(thread) != main, std::cmp::Reverse(calls(thread))));
    threads.truncate(most);
    threads.sort_by_key(|&thread| (Some(thread) != main, thread));
    threads
}

impl Analysis for LaneReducer<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok(self.budget(rank).map(|budget| {
            let threads = busiest_threads(rank, self.detail.lanes / self.kept.len());
            let reducer = Reducer::new(threads.len(), budget).into();
            RankReducer {
                all: self,
                rank: rank.id(),
                threads,
                reducer,
            }
        }))
    }
}

struct RankReducer<'a> {
    all: &'a LaneReducer<'a>,
    rank: RankId,
    threads: Vec<ThreadId>,
    reducer: Mutex<Reducer>,
}

impl RankVisitor for RankReducer<'_> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let lane = self.threads.iter().position(|&other| other == thread);
        Maybe(lane.map(|lane| Feed {
            reducer: locked(&self.reducer),
            lane,
            origin: self.all.origin,
            run: self.all.run,
        }))
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn finish(self) -> Result<()> {
        locked(&self.all.reduced).insert(self.rank, (self.threads, unlocked(self.reducer)));
        Ok(())
    }
}

struct Feed<'a> {
    reducer: MutexGuard<'a, Reducer>,
    lane: usize,
    origin: i64,
    run: &'a Run,
}

impl Visitor for Feed<'_> {
    #[inline]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        let [start, end] = [call.start, call.end].map(|time| time.saturating_sub(self.origin));
        let region = if self.run.shows(call.region) {
            call.region.0
        } else {
            NO_REGION
        };
        self.reducer
            .add(self.lane, outer.len(), Call { region, start, end });
    }
}

impl ThreadVisitor for Feed<'_> {}
