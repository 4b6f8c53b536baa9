//! The total and own counts of call paths and regions, summed over some threads.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::counter;
use scope_trace::ids::{NodeId, RegionId, ThreadId};
use scope_trace::tree::outermost;

use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Profile;
use crate::run::{Rank, Run};

/// What one counter counted in some calls.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    /// Nothing if none of them was counted.
    pub sum: Option<u64>,
    /// Whether some that should have been counted were not, so that `sum` is a lower bound.
    pub is_short: bool,
}

impl Count {
    pub(crate) fn add(&mut self, other: Self) {
        self.sum = self
            .sum
            .into_iter()
            .chain(other.sum)
            .reduce(u64::saturating_add);
        self.is_short |= other.is_short;
    }
}

/// The two counts of a row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pair {
    pub total: Count,
    /// In no nested region that was counted too.
    pub own: Count,
}

/// For each region or node that is counted, a pair for each of [`Counters::names`].
pub(crate) type Counted<K> = FxHashMap<K, Vec<Pair>>;

/// The same counts in another tree, into which `key` maps the nodes.
pub(crate) fn rekeyed(
    counted: Counted<NodeId>,
    key: impl Fn(NodeId) -> Option<NodeId>,
) -> Counted<NodeId> {
    let mut moved = Counted::default();
    for (node, pairs) in counted
        .into_iter()
        .filter_map(|it| Some((key(it.0)?, it.1)))
    {
        let sums = moved
            .entry(node)
            .or_insert_with(|| vec![Pair::default(); pairs.len()]);
        for (sum, pair) in sums.iter_mut().zip(pairs) {
            sum.total.add(pair.total);
            sum.own.add(pair.own);
        }
    }
    moved
}

/// The counters of a run. Without any, every method is quick and finds nothing.
pub(crate) struct Counters<'a> {
    pub run: &'a Run,
    profile: &'a Profile,
    /// Those of any rank, in the order that they were asked for.
    pub names: Vec<&'a str>,
    is_outermost: Vec<bool>,
}

impl<'a> Counters<'a> {
    /// Those of any rank of any of `runs`.
    pub(crate) fn names_of(runs: &'a [Run]) -> Vec<&'a str> {
        let all = runs.iter().flat_map(Run::ranks).flat_map(Rank::counters);
        let mut seen = FxHashSet::default();
        all.map(String::as_str)
            .filter(|&it| seen.insert(it))
            .collect()
    }

    pub(crate) fn new(run: &'a Run, profile: &'a Profile) -> Self {
        let names = Self::names_of(std::slice::from_ref(run));
        let nodes = if names.is_empty() {
            &[]
        } else {
            profile.nodes()
        };
        Self {
            run,
            profile,
            names,
            is_outermost: outermost(nodes),
        }
    }

    /// Where a counter is among the [`names`](Self::names).
    pub(crate) fn place_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|&it| it == name)
    }

    /// By region, over all threads.
    pub(crate) fn regions(&self) -> Counted<RegionId> {
        self.regions_of(0..self.run.ranks().len())
    }

    /// By region, over the threads of some ranks. Recursion counts once in a total.
    pub(crate) fn regions_of(&self, ranks: Range<usize>) -> Counted<RegionId> {
        let mut regions = Counted::default();
        for (node, pairs) in self.sum(self.threads(ranks), |_, _, _| true) {
            let sums = regions.entry(self.profile.node(node).region());
            for (sum, pair) in sums.or_insert_with(|| self.nothing()).iter_mut().zip(pairs) {
                sum.own.add(pair.own);
                if self.is_outermost[node.index()] {
                    sum.total.add(pair.total);
                }
            }
        }
        regions
    }

    /// By call path, over all threads.
    pub(crate) fn paths(&self) -> Counted<NodeId> {
        self.sum(self.threads(0..self.run.ranks().len()), |_, _, _| true)
    }

    /// By call path, for a single thread.
    pub(crate) fn paths_of_thread(&self, rank: usize, thread: ThreadId) -> Counted<NodeId> {
        self.sum([(rank, thread)].into_iter(), |_, _, _| true)
    }

    /// By call path, for a team and for the threads that worked under its calls.
    pub(crate) fn paths_of_team(&self, numbers: &Numbers, team: usize) -> Counted<NodeId> {
        if self.names.is_empty() {
            return Counted::default();
        }
        let members = numbers.teams[team].members.iter();
        let members = members.flat_map(|it| it.threads.iter().map(|&thread| (it.rank, thread)));
        let members = FxHashSet::from_iter(members);
        let has_crews = numbers.has_crews();
        let is_in_tree = |rank: usize, thread, node| {
            let root = has_crews.then(|| self.profile.ranks[rank].root(thread, Some(node)));
            members.contains(&(rank, root.unwrap_or(thread)))
        };
        self.sum(self.threads(0..self.run.ranks().len()), is_in_tree)
    }

    fn threads(&self, ranks: Range<usize>) -> impl Iterator<Item = (usize, ThreadId)> {
        ranks.flat_map(|rank| {
            self.run.ranks()[rank]
                .thread_ids()
                .map(move |it| (rank, it))
        })
    }

    fn nothing(&self) -> Vec<Pair> {
        vec![Pair::default(); self.names.len()]
    }

    fn sum(
        &self,
        threads: impl Iterator<Item = (usize, ThreadId)>,
        is_wanted: impl Fn(usize, ThreadId, NodeId) -> bool,
    ) -> Counted<NodeId> {
        // Each with whether it is counted itself, or only passes on the counts below it.
        let mut nodes = BTreeMap::new();
        for (index, thread) in threads.take_while(|_| !self.names.is_empty()) {
            let (rank, of_rank) = (&self.run.ranks()[index], &self.profile.ranks[index]);
            let place = |name: &&str| rank.counters().iter().position(|it| it == name);
            let places = Vec::from_iter(self.names.iter().map(place));
            for &(node, stats) in &of_rank.threads[thread.index()] {
                let counts = of_rank
                    .counts
                    .get(thread.index())
                    .and_then(|it| it.get(&node));
                let is_due = counts.is_some() || stats.calls > 0 && self.is_chosen(rank, node);
                if !is_due || !is_wanted(index, thread, node) {
                    continue;
                }
                let (_, pairs) = nodes.entry(node).or_insert_with(|| (true, self.nothing()));
                for (pair, place) in pairs.iter_mut().zip(&places) {
                    let sum = counts
                        .zip(*place)
                        .and_then(|(it, at)| it.own.as_slice().get(at).copied());
                    let is_short = sum.is_none() || counts.is_some_and(|it| it.calls < stats.calls);
                    pair.own.add(Count { sum, is_short });
                }
            }
        }
        // Children come after their parents, so the last node has heard from all of its own.
        let mut counted = Counted::default();
        while let Some((node, (is_counted, mut pairs))) = nodes.pop_last() {
            pairs.iter_mut().for_each(|pair| pair.total.add(pair.own));
            if let Some(parent) = self.profile.node(node).parent() {
                let (_, above) = nodes
                    .entry(parent)
                    .or_insert_with(|| (false, self.nothing()));
                (above.iter_mut().zip(&pairs))
                    .for_each(|(above, pair)| above.total.add(pair.total));
            }
            counted.extend(is_counted.then_some((node, pairs)));
        }
        counted
    }

    fn is_chosen(&self, rank: &Rank, node: NodeId) -> bool {
        let region = self.profile.node(node).region();
        let name = self.run.name_of(self.run.recorded_region(region));
        let patterns = rank.metadata.get(counter::REGIONS);
        patterns.is_none_or(|all| all.lines().any(|pattern| counter::matches(pattern, name)))
    }
}
