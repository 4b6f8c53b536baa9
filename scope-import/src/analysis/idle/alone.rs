//! Adds up the own time that each region has on the main thread while the workers idle.

use std::sync::{Mutex, MutexGuard};

use scope_trace::ids::{RankId, ThreadId};
use scope_trace::tree::{Open, Visitor};

use super::bins::{Busy, Idle};
use crate::analysis::pass::{Analysis, Maybe, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::run::{Rank, Run};

/// What one rank's main thread did alone.
pub(crate) struct Alone {
    /// An index into [`Run::ranks`].
    pub rank: usize,
    /// The thread that was watched.
    pub thread: ThreadId,
    /// Its other threads that made a call.
    pub workers: Vec<ThreadId>,
    /// Nanoseconds.
    pub by_region: Vec<u64>,
}

/// The analysis that gives [`Alone`].
pub(crate) struct IdleWatcher {
    rank: usize,
    rank_id: RankId,
    main: ThreadId,
    workers: Vec<ThreadId>,
    busy: Mutex<Busy>,
    by_region: Mutex<Vec<u64>>,
}

impl IdleWatcher {
    /// Watches the first of the ranks with the most threads, as ranks mostly run the same code.
    /// `None` if that has no workers.
    pub(crate) fn new(run: &Run) -> Option<Self> {
        let ranks = run.ranks().iter().enumerate().rev();
        let (index, rank) = ranks.max_by_key(|(_, rank)| rank.threads.len())?;
        let main = rank.main_thread().filter(|_| !rank.is_summary())?;
        let is_worker = |&thread: &ThreadId| {
            thread != main
                && rank.thread(thread).task.is_none()
                && rank.thread(thread).call_count() > 0
        };
        let workers = Vec::from_iter(rank.thread_ids().filter(is_worker));
        (!workers.is_empty()).then(|| Self {
            rank: index,
            rank_id: rank.id(),
            main,
            workers,
            busy: Busy::new(rank.span(), rank.call_count()).into(),
            by_region: vec![0; run.regions().len()].into(),
        })
    }

    pub(crate) fn into_alone(self) -> Alone {
        Alone {
            rank: self.rank,
            thread: self.main,
            workers: self.workers,
            by_region: unlocked(self.by_region),
        }
    }
}

impl Analysis for IdleWatcher {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok((rank.id() == self.rank_id).then_some(self))
    }
}

impl RankVisitor for &IdleWatcher {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let busy = locked(&self.busy);
        Maybe(if thread == self.main {
            Some(Role::Main(busy.idle(), locked(&self.by_region)))
        } else {
            self.workers
                .binary_search(&thread)
                .ok()
                .map(|_| Role::Worker(busy))
        })
    }

    fn takes_turns(&self) -> bool {
        true
    }
}

enum Role<'a> {
    Worker(MutexGuard<'a, Busy>),
    Main(Idle, MutexGuard<'a, Vec<u64>>),
}

impl Visitor for Role<'_> {
    #[inline]
    fn opened(&mut self, call: &Open, _: &[Open]) {
        if let Self::Worker(busy) = self {
            busy.add(call.start, call.end);
        }
    }

    fn helped(&mut self, parent: &Open, _: Option<&Open>) {
        self.opened(parent, &[]);
    }

    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        if let Self::Main(idle, by_region) = self {
            by_region[call.region.index()] += idle.until(to).saturating_sub(idle.until(from));
        }
    }
}

impl ThreadVisitor for Role<'_> {}
