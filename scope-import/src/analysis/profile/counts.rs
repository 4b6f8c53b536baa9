//! Adds up what the counters counted, by thread and call path.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, ThreadId};
use scope_trace::side::{CountedCall, Counts};
use scope_trace::tree::{Closed, Open, Visitor};

use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked};
use crate::error::{Error, Result};
use crate::run::Rank;

/// One thread's counts by node.
pub(crate) type CountsByNode = FxHashMap<NodeId, Counts>;

/// Has each thread's counts by the nodes of its own tree, until they are taken.
#[derive(Default)]
pub(super) struct CountReader(Mutex<BTreeMap<(RankId, ThreadId), CountsByNode>>);

impl CountReader {
    /// The counts of each of a rank's threads, by the nodes of the run that their own have `moved`
    /// to. Empty if it has no counters.
    pub(super) fn take(&self, rank: &Rank, moved: &[Vec<Option<NodeId>>]) -> Vec<CountsByNode> {
        let of_thread = |(thread, moved): (ThreadId, &Vec<Option<NodeId>>)| {
            let own = locked(&self.0).remove(&(rank.id(), thread));
            let (folded, mut own) = (&rank.thread(thread).summary_counts, own.unwrap_or_default());
            if !folded.is_empty() {
                let places = rank.thread(thread).summary_places();
                own = move_counts(folded.iter().copied(), |node| places[node.index()]);
            }
            move_counts(own, |node| *moved.get(node.index())?)
        };
        let threads = rank.thread_ids().filter(|_| !rank.counters().is_empty());
        threads.zip(moved).map(of_thread).collect()
    }
}

/// The same counts in another tree.
pub(super) fn move_counts(
    counts: impl IntoIterator<Item = (NodeId, Counts)>,
    place: impl Fn(NodeId) -> Option<NodeId>,
) -> CountsByNode {
    let mut moved = CountsByNode::default();
    for (node, counts) in counts {
        if let Some(node) = place(node) {
            moved.entry(node).or_default().add(&counts);
        }
    }
    moved
}

impl Analysis for CountReader {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok((!rank.counters().is_empty()).then_some(OfRank(self, rank)))
    }
}

struct OfRank<'a>(&'a CountReader, &'a Rank);

impl RankVisitor for OfRank<'_> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        OfThread {
            reader: self.0,
            key: (self.1.id(), thread),
            calls: self.1.counted_calls(thread).peekable(),
            counts: CountsByNode::default(),
            failure: None,
        }
    }
}

struct OfThread<'a, I: Iterator> {
    reader: &'a CountReader,
    key: (RankId, ThreadId),
    calls: Peekable<I>,
    counts: CountsByNode,
    failure: Option<Error>,
}

/// By how much aligning the clocks can have stretched a call. A window cuts off more.
fn slack_ns(call: &CountedCall) -> i64 {
    2 + call.duration_ns / 1000
}

impl<I: Iterator<Item = Result<CountedCall>>> Visitor for OfThread<'_, I> {
    #[inline(never)]
    fn closed(&mut self, closed: &Closed, _: &[Open]) {
        let (start, end) = (closed.call.start, closed.call.end);
        let is_due = |next: &Result<CountedCall>| {
            next.as_ref().ok().is_none_or(|it| {
                let latest_end =
                    (it.start.saturating_add(it.duration_ns)).saturating_add(slack_ns(it));
                // One that has ended unseen is of a call that lost its exit.
                it.start == start || latest_end < end
            })
        };
        while let Some(next) = self.calls.next_if(is_due) {
            match next {
                Ok(call) if call.start == start => {
                    if call.duration_ns.abs_diff(end.saturating_sub(start))
                        <= slack_ns(&call) as u64
                    {
                        self.counts
                            .entry(closed.node)
                            .or_default()
                            .add(&(&call).into());
                    }
                    return;
                }
                Ok(_) => {}
                Err(error) => self.failure = Some(error),
            }
        }
    }
}

impl<I: Iterator<Item = Result<CountedCall>>> ThreadVisitor for OfThread<'_, I> {
    fn finish(self) -> Result<()> {
        locked(&self.reader.0).insert(self.key, self.counts);
        self.failure.map_or(Ok(()), Err)
    }
}
