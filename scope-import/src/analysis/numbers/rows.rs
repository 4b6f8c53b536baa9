//! Works out the rows of regions and call paths from a profile's sums.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RegionId, ThreadId};
use scope_trace::table::Across;
use scope_trace::tree::{Stats, outermost};

use super::row::{Part, Row, Time};
use super::team::{self, Grouping, Member, Team};
use crate::analysis::profile::Profile;
use crate::run::Run;

/// A run's figures.
pub(crate) struct Numbers<'a> {
    pub run: &'a Run,
    pub profile: &'a Profile,
    /// The main threads first, if they have calls.
    pub teams: Vec<Team>,
    /// The run: what every share is a share of.
    pub run_ns: i64,
    across: Across,
    is_outermost: Vec<bool>,
}

impl<'a> Numbers<'a> {
    /// The figures that every output shows unless it is asked for others.
    pub(crate) fn new(run: &'a Run, profile: &'a Profile) -> Self {
        Self::with(run, profile, Grouping::Pools, Across::Mean)
    }

    /// With other teams, or with another statistic than their mean thread.
    pub(crate) fn with(
        run: &'a Run,
        profile: &'a Profile,
        grouping: Grouping,
        across: Across,
    ) -> Self {
        Self {
            run,
            profile,
            teams: team::teams(run, profile, grouping, |rank, thread| {
                !profile.ranks[rank].threads[thread.index()].is_empty()
            }),
            run_ns: run_ns(run, profile),
            across,
            is_outermost: outermost(profile.nodes()),
        }
    }

    /// With teams of the threads that were sampled, whether or not they have calls.
    pub(crate) fn of_sampled_threads(run: &'a Run, profile: &'a Profile) -> Self {
        let is_sampled =
            |rank: usize, thread: ThreadId| run.ranks()[rank].thread(thread).is_sampled();
        Self {
            teams: team::teams(run, profile, Grouping::Pools, is_sampled),
            ..Self::new(run, profile)
        }
    }

    /// A time as a fraction of the run.
    pub(crate) fn share(&self, ns: f64) -> f64 {
        if self.run_ns > 0 {
            ns / self.run_ns as f64
        } else {
            0.0
        }
    }

    /// Whether some rank has several threads with calls, so that thread time differs from time.
    pub(crate) fn is_threaded(&self) -> bool {
        self.teams.len() > 1 || self.teams.iter().any(Team::is_pool)
    }

    /// Says whose times a team's are, such as `worker-*, mean of 8 threads`. Empty if that is plain.
    pub(crate) fn caption(&self, team: usize) -> String {
        let team = &self.teams[team];
        let title = (self.teams.len() > 1 || !team.is_main).then(|| team.title.clone());
        let parts = title.into_iter().chain(team.statistic(self.across));
        Vec::from_iter(parts).join(", ")
    }

    /// As [`caption`](Self::caption), for rows that can be of any team.
    pub(crate) fn caption_of_all(&self) -> String {
        match (self.teams.len(), self.across) {
            (0, _) => String::new(),
            (1, _) => self.caption(0),
            (_, Across::Sum) => "sum of all ranks and threads".to_owned(),
            (_, across) => format!("{across} of the team of threads that spent the most in each"),
        }
    }

    /// Whether no call of a node's region is open around it.
    pub(crate) fn is_outermost(&self, node: NodeId) -> bool {
        self.is_outermost[node.index()]
    }

    /// The time that a team spent in any region.
    pub(crate) fn recorded(&self, team: usize) -> Time {
        let rows = self.rows(team..team + 1, |_| Some(0), |_, stats| stats.exclusive_ns);
        rows.first().map(|row| row.own).unwrap_or_default()
    }

    /// A row for each region that has calls, by region. Recursion counts once in its total.
    pub(crate) fn regions(&self) -> Vec<Row> {
        self.some_regions(|_| true)
    }

    /// As [`regions`](Self::regions), for those that are wanted.
    pub(crate) fn some_regions(&self, is_wanted: impl Fn(RegionId) -> bool) -> Vec<Row> {
        let nodes = self.profile.nodes();
        let region = |node: NodeId| Some(nodes[node.index()].region()).filter(|&it| is_wanted(it));
        self.rows(self.all_teams(), region, |node, stats| {
            if self.is_outermost(node) {
                stats.total_ns
            } else {
                0
            }
        })
    }

    /// A row for each call path of one team, by node. The children of a row fit in it.
    pub(crate) fn paths(&self, team: usize) -> Vec<Row<NodeId>> {
        self.paths_by(team, Some)
    }

    /// As [`paths`](Self::paths), for another tree into which `key` maps the profile's nodes.
    pub(crate) fn paths_by(
        &self,
        team: usize,
        key: impl Fn(NodeId) -> Option<NodeId>,
    ) -> Vec<Row<NodeId>> {
        self.rows(team..team + 1, key, |_, stats| stats.total_ns)
    }

    /// A row for each call path of any team, by node.
    pub(crate) fn merged_paths(&self) -> Vec<Row<NodeId>> {
        self.rows(self.all_teams(), Some, |_, stats| stats.total_ns)
    }

    /// A row for each call path of a single thread, by node.
    pub(crate) fn paths_of_thread(&self, rank: usize, thread: ThreadId) -> Vec<Row<NodeId>> {
        let time = |ns: i64| Time {
            ns: ns as f64,
            share: self.share(ns as f64),
            thread_ns: ns as f64,
            ..Time::default()
        };
        let row = |&(key, sum): &(NodeId, Stats)| Row {
            key,
            calls: sum.calls as f64,
            total: time(sum.total_ns),
            own: time(sum.exclusive_ns),
            inclusive_ns: sum.total_ns,
            sum,
        };
        Vec::from_iter(
            self.profile.ranks[rank].threads[thread.index()]
                .iter()
                .map(row),
        )
    }

    /// A row for each set of regions that `key` gives the same key, such as those of a file.
    /// Own times never overlap, so both its times are the sum of those.
    pub(crate) fn sets<K: Copy + Hash + Ord>(
        &self,
        key: impl Fn(RegionId) -> Option<K>,
    ) -> Vec<Row<K>> {
        let key = |node: NodeId| key(self.profile.node(node).region());
        self.rows(self.all_teams(), key, |_, stats| stats.exclusive_ns)
    }

    /// The time of something that is not in the profile, such as a wait. `ns` gives that of a
    /// thread, from the index of its rank and its own.
    pub(crate) fn time(&self, ns: impl Fn(usize, ThreadId) -> Option<i64>) -> Time {
        self.time_of(self.all_teams(), ns)
    }

    /// As [`time`](Self::time), of some teams only.
    pub(crate) fn time_of(
        &self,
        teams: Range<usize>,
        ns: impl Fn(usize, ThreadId) -> Option<i64>,
    ) -> Time {
        let of_team = |index: usize| {
            let times = self.teams[index]
                .members
                .iter()
                .enumerate()
                .map(|(at, member)| {
                    let threads = member.threads.iter();
                    let times = threads.filter_map(|&thread| ns(member.rank, thread));
                    (at, times.map(|ns| ns as f64).sum())
                });
            (index, Vec::from_iter(times))
        };
        self.combine(teams.map(of_team))
    }

    /// The own time of each of `regions` on each rank. The mean of a row is the region's own time.
    pub(crate) fn own_by_rank(&self, regions: &[Row]) -> Vec<Vec<f64>> {
        let places = FxHashMap::from_iter((regions.iter().map(|row| row.key)).zip(0_usize..));
        let mut table = vec![vec![0.0; self.run.ranks().len()]; regions.len()];
        for (index, team) in self.teams.iter().enumerate() {
            for member in &team.members {
                for (node, stats) in self.calls_of(member) {
                    let place = places.get(&self.profile.node(*node).region());
                    if let Some(&place) = place.filter(|&&at| regions[at].own.team == index) {
                        table[place][member.rank] +=
                            stats.exclusive_ns as f64 / member.side_by_side as f64;
                    }
                }
            }
        }
        table
    }

    fn all_teams(&self) -> Range<usize> {
        0..self.teams.len()
    }

    fn calls_of(&self, member: &Member) -> impl Iterator<Item = &(NodeId, Stats)> {
        let threads = &self.profile.ranks[member.rank].threads;
        member
            .threads
            .iter()
            .flat_map(|&thread| &threads[thread.index()])
    }

    /// The rows that `key` sorts the nodes into, in order. `total` says what a node adds to one.
    fn rows<K: Copy + Hash + Ord>(
        &self,
        teams: Range<usize>,
        key: impl Fn(NodeId) -> Option<K>,
        total: impl Fn(NodeId, &Stats) -> i64,
    ) -> Vec<Row<K>> {
        let mut rows = FxHashMap::<K, (Stats, Vec<Part>)>::default();
        for team in teams {
            for (index, member) in self.teams[team].members.iter().enumerate() {
                let empty = Part::of(team, index);
                for (node, stats) in self.calls_of(member) {
                    let Some(key) = key(*node) else { continue };
                    let (sum, parts) = rows.entry(key).or_default();
                    sum.add(stats);
                    let mut part = parts
                        .pop_if(|it| it.is_of_same_member(&empty))
                        .unwrap_or(empty);
                    part.add(stats, total(*node, stats));
                    parts.push(part);
                }
            }
        }
        let rows = rows.into_iter();
        let mut rows = Vec::from_iter(rows.map(|(key, (sum, parts))| self.row(key, sum, &parts)));
        rows.sort_unstable_by_key(|row| row.key);
        rows
    }

    fn row<K>(&self, key: K, sum: Stats, parts: &[Part]) -> Row<K> {
        let time = |ns: &dyn Fn(&Part) -> i64| {
            self.combine(parts.chunk_by(|a, b| a.team == b.team).map(|parts| {
                let times = parts.iter().map(|it| (it.member as usize, ns(it) as f64));
                (parts[0].team as usize, Vec::from_iter(times))
            }))
        };
        let calls = parts.iter().map(|part| {
            let member = &self.teams[part.team as usize].members[part.member as usize];
            (member.rank, part.calls as f64)
        });
        let total = |part: &Part| part.total_within(self.run_ns);
        Row {
            key,
            calls: self.per_rank(calls.collect()),
            total: time(&total),
            own: time(&|part| part.own_ns),
            inclusive_ns: parts.iter().map(total).fold(0, i64::saturating_add),
            sum,
        }
    }

    /// One time from those of each team's members. Teams run side by side, so a sum of them could
    /// exceed the run, and a mean would let a pool that looks in once hide a busy main thread.
    fn combine(&self, teams: impl Iterator<Item = (usize, Vec<(usize, f64)>)>) -> Time {
        let (mut busiest, mut by_rank) = (None::<Time>, Vec::new());
        let mut is_threaded = false;
        for (team, times) in teams {
            let spread = self.teams[team].spread(&times);
            let members = &self.teams[team].members;
            by_rank.extend(times.iter().map(|&(member, ns)| (members[member].rank, ns)));
            is_threaded |= busiest.is_some() || self.teams[team].is_pool();
            if busiest.is_some_and(|other| other.spread.mean >= spread.mean) {
                continue;
            }
            let ns = match self.across {
                Across::Mean | Across::Sum => spread.mean,
                other => other.of(times.iter().map(|it| it.1), self.teams[team].size()),
            };
            let slowest = times.iter().find(|it| it.1 == spread.max);
            busiest = Some(Time {
                ns,
                share: self.share(ns),
                spread,
                imbalance: (self.teams[team].size() > 1).then(|| spread.imbalance()),
                team,
                slowest: slowest.map_or(0, |it| it.0),
                ..Time::default()
            });
        }
        let (time, thread_ns) = (busiest.unwrap_or_default(), self.per_rank(by_rank));
        Time {
            ns: if self.across == Across::Sum {
                thread_ns
            } else {
                time.ns
            },
            thread_ns,
            is_threaded,
            ..time
        }
    }

    /// Adds up the values of each rank, and combines the ranks.
    fn per_rank(&self, mut values: Vec<(usize, f64)>) -> f64 {
        values.sort_by_key(|&(rank, _)| rank);
        let ranks = values.chunk_by(|a, b| a.0 == b.0);
        let sums = ranks.map(|values| values.iter().map(|it| it.1).sum());
        self.across.of(sums, self.run.ranks().len())
    }
}

/// From the first event to the last. A rank that has only totals lasted at least as long as they.
fn run_ns(run: &Run, profile: &Profile) -> i64 {
    let ranks = run.ranks().iter().zip(&profile.ranks);
    let untimed = ranks.filter(|(rank, _)| rank.is_flat).map(|(_, rank)| {
        let own = rank.threads.iter().flatten().map(|it| it.1.exclusive_ns);
        own.fold(0, i64::saturating_add)
    });
    untimed.fold(run.wall_ns(), i64::max)
}
