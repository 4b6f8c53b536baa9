//! The figures of one region or call path.

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::table::Spread;
use scope_trace::tree::Stats;

/// One line of a table, one box of a flame graph, or the subject of a finding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row<K = RegionId> {
    /// Its region or its node.
    pub key: K,
    /// Per rank. A count does not depend on which thread was quickest, so threads are added up.
    pub calls: f64,
    /// The time inside it. Recursion counts once.
    pub total: Time,
    /// The time inside it and in no nested region, less its waits for the threads that it forked.
    pub own: Time,
    /// The total, summed over ranks and threads.
    pub inclusive_ns: i64,
    /// All its calls, summed over ranks and threads.
    pub sum: Stats,
}

impl<K> Row<K> {
    /// The mean duration of a call, a recursive one included.
    pub(crate) fn per_call_ns(&self) -> f64 {
        self.sum.total_ns as f64 / self.sum.calls.max(1) as f64
    }
}

/// The total or the own time of a [`Row`], in the team that spent the most there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Time {
    /// The mean over the ranks and over the team's threads, unless another statistic was chosen.
    pub ns: f64,
    /// As a fraction of the run. Where `ns` is a sum, this is still the mean's.
    pub share: f64,
    /// Over the team's members.
    pub spread: Spread,
    /// (max - mean) / mean, unless the team has one member and there is nothing to compare.
    pub imbalance: Option<f64>,
    /// Index of the team.
    pub team: usize,
    /// Index of its member that took longest.
    pub slowest: usize,
    /// The most threads that it is the mean of on one rank because they worked for a parent, or 0.
    pub crew: usize,
    /// The one of those that was furthest behind, for that member.
    pub slowest_helper: Option<ThreadId>,
    /// The sum over the threads of all teams, per rank.
    pub thread_ns: f64,
    /// Whether several threads of one rank can have added to it.
    pub is_threaded: bool,
}

impl Time {
    /// In whole nanoseconds, rounded as a table rounds it.
    pub(crate) fn whole_ns(&self) -> i64 {
        self.ns.round_ties_even() as i64
    }
}
