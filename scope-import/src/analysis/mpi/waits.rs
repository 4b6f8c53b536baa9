//! Adds up the time that calls lost to other ranks, by call path and by the rank to blame.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, ThreadId};

use super::events::{pair, unpair};
use super::matching::Match;
use super::model::{Wait, WaitKind};
use super::sorter::Sorter;
use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Profile;
use crate::error::Result;
use crate::run::Run;

/// A call that completes several requests waits for them all at once, so only its longest wait
/// counts. Sorting brings each call's waits together, the longest first.
#[derive(Default)]
pub(super) struct Waits(Sorter<5>);

#[derive(Default)]
struct Sum {
    calls: u64,
    by_cause: BTreeMap<RankId, i64>,
    by_thread: ByThread,
}

/// Nanoseconds, by the index of a rank and that of its thread.
type ByThread = FxHashMap<(usize, ThreadId), i64>;

impl Waits {
    pub(super) fn add(&mut self, Match { cause, waiter }: &Match) -> Result<()> {
        let call = waiter.call;
        let wait_ns = cause.call.start.min(call.end).saturating_sub(call.start);
        if wait_ns <= 0 {
            return Ok(());
        }
        self.0.push([
            pair(call.rank.0, call.thread.0),
            call.start.cast_unsigned(),
            !wait_ns.cast_unsigned(),
            pair(cause.call.rank.0, waiter.node.0),
            waiter.channel.is_collective().into(),
        ])
    }

    /// The waits, the largest first, and the share of the run that they take together.
    pub(super) fn by_path(self, numbers: &Numbers) -> Result<(Vec<Wait>, f64)> {
        let (run, profile, mut all) = (numbers.run, numbers.profile, ByThread::default());
        let mut sums = BTreeMap::<(NodeId, WaitKind), Sum>::new();
        let (mut sorted, mut previous) = (self.0.sorted()?, None);
        while let Some([place, start, inverted_ns, blame, is_collective]) = sorted.take()? {
            if previous.replace((place, start)) == Some((place, start)) {
                continue;
            }
            let (cause, node) = unpair(blame);
            let (rank, thread) = unpair(place);
            let (rank, thread) = (
                run.ranks().partition_point(|it| it.id < rank),
                ThreadId(thread),
            );
            let Some(node) = profile.ranks[rank].nodes[thread.index()][node as usize] else {
                continue;
            };
            let kind = match is_collective {
                0 => WaitKind::LateSender,
                _ => WaitKind::Collective,
            };
            let sum = sums.entry((node, kind)).or_default();
            sum.calls += 1;
            for ns in [
                sum.by_cause.entry(RankId(cause)).or_default(),
                sum.by_thread.entry((rank, thread)).or_default(),
                all.entry((rank, thread)).or_default(),
            ] {
                *ns = ns.saturating_add((!inverted_ns).cast_signed());
            }
        }

        let time = |ns: &ByThread| numbers.time(|rank, thread| ns.get(&(rank, thread)).copied());
        let waits = sums.into_iter().filter_map(|((node, kind), sum)| {
            let (&caused_by, &caused_ns) = sum.by_cause.iter().rev().max_by_key(|(_, ns)| **ns)?;
            let time = time(&sum.by_thread);
            Some(Wait {
                node,
                row_wait_ns: time.whole_ns(),
                share: time.share,
                team: time.team,
                kind,
                path: names(run, profile, node),
                calls: sum.calls,
                wait_ns: sum.by_cause.into_values().fold(0, i64::saturating_add),
                caused_by,
                caused_ns,
            })
        });
        let mut waits: Vec<_> = waits.collect();
        waits.sort_by_key(|wait| Reverse((wait.row_wait_ns, wait.wait_ns)));
        Ok((waits, time(&all).share))
    }
}

fn names(run: &Run, profile: &Profile, node: NodeId) -> Vec<String> {
    let outwards = profile.outwards(node);
    let mut names: Vec<_> = outwards
        .map(|n| run.name_of(n.region()).to_owned())
        .collect();
    names.reverse();
    names
}
