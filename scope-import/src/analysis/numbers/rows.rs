//! Works out the rows of regions and call paths from a profile's sums.

use std::hash::Hash;
use std::ops::Range;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RegionId, ThreadId};
use scope_trace::table::{Across, Spread};
use scope_trace::tree::{Stats, outermost};

use super::part::{MemberTime, Part, Share};
use super::row::{Row, Time};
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
    pub(super) across: Across,
    grouping: Grouping,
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
            grouping,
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
        self.teams.len() > 1 || self.teams.iter().any(Team::is_pool) || self.has_crews()
    }

    /// Whether a thread's work for another counts in the tree of that.
    pub(crate) fn has_crews(&self) -> bool {
        self.grouping == Grouping::Pools && self.profile.widest_crew() > 0
    }

    /// The teams that have a call tree. One that only worked for others has none.
    pub(crate) fn trees(&self) -> impl Iterator<Item = usize> {
        self.all_teams().filter(|&team| self.has_tree(team))
    }

    pub(crate) fn has_tree(&self, team: usize) -> bool {
        let mut members = self.teams[team].members.iter();
        members.any(|member| self.shares(member).next().is_some())
    }

    /// Whether no call of a node's region is open around it.
    pub(crate) fn is_outermost(&self, node: NodeId) -> bool {
        self.is_outermost[node.index()]
    }

    /// The time that a team spent in any region.
    pub(crate) fn recorded(&self, team: usize) -> Time {
        // Own times leave out the waits for a crew.
        let has_crews = self.has_crews();
        let is_root = |it: &Share| has_crews && self.profile.node(it.node).parent.is_none();
        let total = |it: &Share| if is_root(it) { it.total_ns } else { 0 };
        let rows = self.rows(team..team + 1, |_| Some(0), total);
        rows.first().map(|row| row.total).unwrap_or_default()
    }

    /// A row for each region that has calls, by region. Recursion counts once in its total.
    pub(crate) fn regions(&self) -> Vec<Row> {
        self.some_regions(|_| true)
    }

    /// As [`regions`](Self::regions), for those that are wanted.
    pub(crate) fn some_regions(&self, is_wanted: impl Fn(RegionId) -> bool) -> Vec<Row> {
        let nodes = self.profile.nodes();
        let region = |node: NodeId| Some(nodes[node.index()].region()).filter(|&it| is_wanted(it));
        self.rows(self.all_teams(), region, |share| {
            if self.is_outermost(share.node) {
                share.total_ns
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
        self.rows(team..team + 1, key, |share| share.total_ns)
    }

    /// A row for each call path of any team, by node.
    pub(crate) fn merged_paths(&self) -> Vec<Row<NodeId>> {
        self.rows(self.all_teams(), Some, |share| share.total_ns)
    }

    /// A row for each call path of a single thread, by node.
    pub(crate) fn paths_of_thread(&self, rank: usize, thread: ThreadId) -> Vec<Row<NodeId>> {
        let time = |ns: i64| Time {
            ns: ns as f64,
            share: self.share(ns as f64),
            thread_ns: ns as f64,
            ..Time::default()
        };
        let row = |share: Share| Row {
            key: share.node,
            calls: share.stats.calls as f64,
            total: time(share.total_ns),
            own: time(share.own_ns),
            inclusive_ns: share.total_ns,
            sum: share.stats,
        };
        Vec::from_iter(self.shares_of_thread(rank, thread).map(row))
    }

    /// A row for each set of regions that `key` gives the same key, such as those of a file.
    /// Own times never overlap, so both its times are the sum of those.
    pub(crate) fn sets<K: Copy + Hash + Ord>(
        &self,
        key: impl Fn(RegionId) -> Option<K>,
    ) -> Vec<Row<K>> {
        let key = |node: NodeId| key(self.profile.node(node).region());
        self.rows(self.all_teams(), key, |share| share.own_ns)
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
                    (at, MemberTime::alone(times.map(|ns| ns as f64).sum()))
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
                let linked = self.profile.ranks[member.rank].linked.as_ref();
                for share in self.shares(member) {
                    let place = places.get(&self.profile.node(share.node).region());
                    let crew = linked.zip(share.lane).map(|(it, lane)| it.crew(lane.0));
                    let threads = member.side_by_side * crew.map_or(1, |crew| crew.width);
                    if let Some(&place) = place.filter(|&&at| regions[at].own.team == index) {
                        table[place][member.rank] += share.own_ns as f64 / threads as f64;
                    }
                }
            }
        }
        table
    }

    fn all_teams(&self) -> Range<usize> {
        0..self.teams.len()
    }

    /// What a thread did itself, for whomever.
    fn shares_of_thread(&self, rank: usize, thread: ThreadId) -> impl Iterator<Item = Share> {
        let rank = &self.profile.ranks[rank];
        let spent = rank.linked.as_ref().map(|_| rank.spent(thread));
        let shares = rank.threads[thread.index()].iter().map(Share::alone);
        shares.map(move |mut share| {
            if let Some(spent) = &spent
                && let Ok(at) = spent.binary_search_by_key(&share.node, |it| it.0)
            {
                share.own_ns = spent[at].1.min(share.own_ns);
            }
            share
        })
    }

    /// All that is in the tree of a member.
    pub(super) fn shares(&self, member: &Member) -> impl Iterator<Item = Share> {
        let linked = self.profile.ranks[member.rank].linked.as_ref();
        let linked = linked.filter(|_| self.grouping == Grouping::Pools);
        member.threads.iter().flat_map(move |&thread| {
            let for_it = linked.map(|linked| {
                (linked.for_root(thread).iter()).map(move |work| Share::of_work(work, linked))
            });
            let by_it = (linked.is_none()).then(|| self.shares_of_thread(member.rank, thread));
            for_it
                .into_iter()
                .flatten()
                .chain(by_it.into_iter().flatten())
        })
    }

    /// The rows that `key` sorts the nodes into, in order. `total` says what a share adds to one.
    fn rows<K: Copy + Hash + Ord>(
        &self,
        teams: Range<usize>,
        key: impl Fn(NodeId) -> Option<K>,
        total: impl Fn(&Share) -> i64,
    ) -> Vec<Row<K>> {
        let mut rows = FxHashMap::<K, (Stats, Vec<Part>)>::default();
        for team in teams {
            for (index, member) in self.teams[team].members.iter().enumerate() {
                for share in self.shares(member) {
                    let Some(key) = key(share.node) else { continue };
                    let (sum, parts) = rows.entry(key).or_default();
                    sum.add(&share.stats);
                    let empty = Part::of(team, index, &share);
                    let mut part = parts
                        .pop_if(|it| it.is_of_same_threads(&empty))
                        .unwrap_or(empty);
                    part.add(&share, total(&share));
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
        let rank = |part: &Part| self.teams[part.team as usize].members[part.member as usize].rank;
        let of_member = |parts: &[Part], ns: &dyn Fn(&Part) -> i64| {
            let linked = self.profile.ranks[rank(&parts[0])].linked.as_ref();
            MemberTime::of(parts, ns, linked, self.across)
        };
        let time = |time: &dyn Fn(&[Part]) -> MemberTime| {
            self.combine(parts.chunk_by(|a, b| a.team == b.team).map(|parts| {
                let members = parts.chunk_by(|a, b| a.member == b.member);
                let times = members.map(|parts| (parts[0].member as usize, time(parts)));
                (parts[0].team as usize, Vec::from_iter(times))
            }))
        };
        let calls = parts.iter().map(|part| (rank(part), part.calls as f64));
        let total = |part: &Part| part.total_within(self.run_ns);
        let own = |parts: &[Part]| of_member(parts, &|part| part.own_ns);
        // A crew's own time is that of its parent too, but none of the parent's calls.
        let in_calls = parts.iter().filter(|part| part.calls > 0);
        let inclusive = in_calls.map(|part| total(part).max(part.own_ns));
        let inclusive_ns = inclusive.fold(0, i64::saturating_add);
        let is_linked = parts.iter().any(|part| part.lane.is_some());
        Row {
            key,
            calls: self.per_rank(calls.collect()),
            total: time(&|parts| of_member(parts, &total).at_least(own(parts))),
            own: time(&own),
            inclusive_ns: inclusive_ns.min(if is_linked { sum.total_ns } else { i64::MAX }),
            sum,
        }
    }

    /// One time from those of each team's members. Teams run side by side, so a sum of them could
    /// exceed the run, and a mean would let a pool that looks in once hide a busy main thread.
    fn combine(&self, teams: impl Iterator<Item = (usize, Vec<(usize, MemberTime)>)>) -> Time {
        let (mut busiest, mut by_rank) = (None::<Time>, Vec::new());
        let mut is_threaded = false;
        for (index, times) in teams {
            let (team, each) = (&self.teams[index], || times.iter().map(|it| it.1));
            let means = Vec::from_iter(times.iter().map(|&(member, it)| (member, it.mean)));
            let spread = Spread {
                min: Spread::of(each().map(|it| it.min), team.size()).min,
                max: Spread::of(each().map(|it| it.max), team.size()).max,
                ..team.spread(&means)
            };
            let crew = each().map(|it| it.crew).max().unwrap_or(0);
            by_rank.extend((times.iter()).map(|(at, it)| (team.members[*at].rank, it.thread_ns)));
            is_threaded |= busiest.is_some() || team.is_pool() || crew > 1;
            if busiest.is_some_and(|other| other.spread.mean >= spread.mean) {
                continue;
            }
            let ns = match self.across {
                Across::Mean | Across::Sum => spread.mean,
                other => other.of(each().map(|it| it.chosen), team.size()),
            };
            let slowest = times.iter().find(|it| it.1.max == spread.max);
            busiest = Some(Time {
                ns,
                share: self.share(ns),
                spread,
                imbalance: (team.size() > 1 && !team.is_on_demand || crew > 1)
                    .then(|| spread.imbalance()),
                team: index,
                slowest: slowest.map_or(0, |it| it.0),
                crew,
                slowest_helper: slowest.and_then(|it| it.1.slowest),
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
