//! Counts a call that stands for many folded polls as all of them.

use scope_trace::ids::{NodeId, ThreadId};
use scope_trace::side::Polls;
use scope_trace::tree::{CallTree, Closed, Stats};

use crate::error::Result;
use crate::input::Rank;

/// Follows the calls of a thread that has folded polls, and then corrects its tree.
pub(super) struct Unfolder {
    /// With the times that their calls are shown at, the latest first.
    polls: Vec<Polls>,
    /// By node.
    stats: Vec<Stats>,
}

impl Unfolder {
    /// Nothing if the thread has none in the window.
    pub(super) fn of(rank: &Rank, thread: ThreadId) -> Result<Option<Self>> {
        let mut polls = rank.side::<Polls>(thread).collect::<Result<Vec<_>>>()?;
        if let Some(clip) = &rank.clip {
            polls.retain(|it| clip.has(thread, it.time));
            polls
                .iter_mut()
                .for_each(|it| it.time = clip.axis.at(it.time));
        }
        polls.reverse();
        Ok((!polls.is_empty()).then_some(Self {
            polls,
            stats: Vec::new(),
        }))
    }

    #[inline(never)]
    pub(super) fn closed(&mut self, Closed { call, node, .. }: &Closed) {
        let mut stats = Stats::of_call(call.start, call.end, 0);
        while let Some(polls) = self.polls.pop_if(|it| it.time <= call.start) {
            if polls.time == call.start {
                (stats.calls, stats.min_ns, stats.max_ns) =
                    (polls.count.into(), polls.min_ns, polls.max_ns);
            }
        }
        self.stats
            .resize(self.stats.len().max(node.index() + 1), Stats::default());
        self.stats[node.index()].add(&stats);
    }

    pub(super) fn correct(self, tree: &mut CallTree) {
        for (node, true_stats) in self.stats.iter().enumerate() {
            let stats = tree.stats_mut(NodeId::at(node));
            if true_stats.calls > stats.calls {
                (stats.calls, stats.min_ns, stats.max_ns) =
                    (true_stats.calls, true_stats.min_ns, true_stats.max_ns);
            }
        }
    }
}
