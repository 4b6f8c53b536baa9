//! What the samples add to each team's call tree, in the same mean times as its regions.
//!
//! A region keeps its measured own time, and its samples divide it.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::ids::{FunctionId, NodeId, ThreadId};

use super::model::{Count, Samples};
use super::tree::Label;
use super::unsampled::{ThreadUse, scale_into};
use crate::analysis::numbers::Numbers;

/// Each takes a walk over all the samples, so only the teams with the most get a tree.
pub(crate) const MOST_TEAMS: usize = 32;

type Threads = FxHashSet<(usize, ThreadId)>;

pub(crate) struct TeamTree {
    pub team: Sampled,
    /// A parent comes before its children.
    pub estimates: Vec<Estimate>,
}

pub(crate) enum Sampled {
    /// One of the teams that made calls, by its index.
    WithCalls(usize),
    /// Threads that made none, such as OpenMP's workers, with their caption.
    Without(String),
}

/// A row below a region's call path, or outside every region.
pub(crate) struct Estimate {
    pub node: Option<NodeId>,
    /// The row that it is under, unless it is directly under `node`.
    pub parent: Option<usize>,
    pub spent: Spent,
    pub total_ns: f64,
    pub own_ns: f64,
    /// Those in `total_ns`.
    pub samples: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Spent {
    In(FunctionId),
    /// These two are measured, for threads that made no calls.
    Kernel,
    OffCpu,
    /// In one of the two.
    Unsampled,
}

impl Samples {
    /// The trees of the teams of `numbers`, and then of the other threads that have samples. Also
    /// returns how many teams were left out.
    pub(crate) fn team_trees(&self, numbers: &Numbers) -> (Vec<TeamTree>, usize) {
        let sampled = Numbers::of_sampled_threads(numbers.run, numbers.profile);
        let (mut teams, mut taken) = (Vec::new(), Threads::default());
        for (of, has_calls) in [(numbers, true), (&sampled, false)] {
            for (index, team) in of.teams.iter().enumerate() {
                let members = team.members.iter();
                let all = members.flat_map(|it| it.threads.iter().map(|&thread| (it.rank, thread)));
                let threads = Threads::from_iter(all.filter(|&it| taken.insert(it)));
                let counts = with_helpers(numbers, &threads)
                    .flat_map(|(rank, it)| self.of_thread(rank, it))
                    .filter(|it| is_for(numbers, &threads, (it.rank, it.thread), it.node));
                let samples = counts.fold(0_u64, |sum, it| sum.saturating_add(it.tally.samples));
                // Libraries start threads that sleep through the run, and are of no interest.
                if !threads.is_empty()
                    && (samples > 0 || has_calls && of.has_tree(index) || team.is_main)
                {
                    teams.push((samples, teams.len(), of, has_calls, index, threads));
                }
            }
        }
        let left_out = teams.len().saturating_sub(MOST_TEAMS);
        teams.sort_by_key(|&(samples, ..)| Reverse(samples));
        teams.truncate(MOST_TEAMS);
        teams.sort_by_key(|&(_, order, ..)| order);
        let trees = teams
            .into_iter()
            .map(|(_, _, of, has_calls, index, threads)| TeamTree {
                team: match has_calls {
                    true => Sampled::WithCalls(index),
                    false => Sampled::Without(super::unsampled::caption(of, index)),
                },
                estimates: self.estimates(of, index, &threads, has_calls),
            });
        (trees.collect(), left_out)
    }

    fn estimates(
        &self,
        numbers: &Numbers,
        team: usize,
        threads: &Threads,
        has_calls: bool,
    ) -> Vec<Estimate> {
        let Numbers { run, profile, .. } = *numbers;
        let mean = |ns: &dyn Fn(usize, ThreadId) -> i64| {
            let ns = |rank, thread| threads.contains(&(rank, thread)).then(|| ns(rank, thread));
            numbers.time_of(team..team + 1, ns)
        };
        // By node, the thread time that samples explain, and the rest.
        let mut parts = FxHashMap::<Option<NodeId>, [f64; 2]>::default();
        let is_ours =
            |count: &Count| is_for(numbers, threads, (count.rank, count.thread), count.node);
        for (rank, thread) in with_helpers(numbers, threads) {
            for count in self.of_thread(rank, thread).iter().filter(|it| is_ours(it)) {
                parts.entry(count.node).or_default()[0] += count.tally.ns as f64;
            }
            for (node, ns) in self.unsampled(run, profile, rank, thread) {
                if is_for(numbers, threads, (rank, thread), node) {
                    parts.entry(node).or_default()[1] += ns as f64;
                }
            }
        }
        // What turns those sums into the team's mean.
        let life = |rank: usize, thread| run.ranks()[rank].thread(thread).sampled.wall_ns;
        let lives: f64 = threads
            .iter()
            .map(|&(rank, it)| life(rank, it) as f64)
            .sum();
        let mut scales = FxHashMap::from_iter([(None, mean(&life).ns / lives.max(1.0))]);
        for row in has_calls.then(|| numbers.paths(team)).into_iter().flatten() {
            let claimed: f64 = parts.get(&Some(row.key)).into_iter().flatten().sum();
            let measured = row.own.thread_ns * run.ranks().len() as f64;
            scales.insert(Some(row.key), scale_into(row.own.ns, claimed, measured));
        }
        let scale = |node| scales.get(&node).copied().unwrap_or(0.0);

        let (first, mut estimates) = (profile.nodes().len(), Vec::<Estimate>::new());
        for branch in self.tree(run, profile, is_ours) {
            let Label::Function(function) = branch.label else {
                continue;
            };
            let parent = branch.parent.and_then(|it| it.checked_sub(first));
            let node = parent.map_or(branch.parent.map(NodeId::at), |it| estimates[it].node);
            estimates.push(Estimate {
                node,
                parent,
                spent: Spent::In(function),
                total_ns: branch.total.ns as f64 * scale(node),
                own_ns: branch.own.ns as f64 * scale(node),
                samples: branch.total.samples,
            });
        }

        let mut rest = Vec::from_iter(
            parts
                .iter()
                .map(|(&node, &[_, ns])| (node, Spent::Unsampled, ns * scale(node))),
        );
        rest.sort_by_key(|&(node, ..)| node);
        if !has_calls {
            let used = |rank: usize, thread| ThreadUse::of(run.ranks()[rank].thread(thread));
            rest = vec![
                (
                    None,
                    Spent::Kernel,
                    mean(&|rank, it| used(rank, it).kernel_ns).ns,
                ),
                (
                    None,
                    Spent::OffCpu,
                    mean(&|rank, it| used(rank, it).off_cpu_ns).ns,
                ),
            ];
        }
        estimates.extend(
            rest.into_iter()
                .filter(|it| it.2 > 0.0)
                .map(|(node, spent, ns)| Estimate {
                    node,
                    parent: None,
                    spent,
                    total_ns: ns,
                    own_ns: ns,
                    samples: 0,
                }),
        );
        estimates
    }
}

/// `threads`, and all those that may have worked for them.
fn with_helpers(numbers: &Numbers, threads: &Threads) -> impl Iterator<Item = (usize, ThreadId)> {
    let ranks = numbers.run.ranks().iter().zip(&numbers.profile.ranks);
    let linked = ranks.enumerate().filter(|(_, it)| it.1.linked.is_some());
    let all = linked.flat_map(|(at, (rank, _))| rank.thread_ids().map(move |it| (at, it)));
    threads
        .iter()
        .copied()
        .chain(all.filter(|it| !threads.contains(it)))
}

/// Whether what a thread did in `node` is in the tree of one of `threads`.
fn is_for(
    numbers: &Numbers,
    threads: &Threads,
    (rank, thread): (usize, ThreadId),
    node: Option<NodeId>,
) -> bool {
    threads.contains(&(rank, numbers.profile.ranks[rank].root(thread, node)))
}
