//! Joins the sites of all threads into the rows of a table.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, RegionId, ThreadId};
use scope_trace::side::{CallSite, Total};

use super::count::SiteCounter;
use super::origin::Origin;
use crate::analysis::numbers::{Numbers, Time};
use crate::run::Rank;

/// The completed calls of one MPI routine from one place.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub routine: RegionId,
    pub origin: Origin,
    /// Over all ranks and threads.
    pub sum: CallSite,
    /// `sum.total_ns` as the time of a row.
    pub time: Time,
    /// The part of `sum.total_ns` that was spent waiting for other ranks. A summary cannot tell.
    pub wait_ns: Option<i64>,
    /// `sum.total_ns` by node of the profile, and by the team of the calling thread. A summary
    /// cannot tell.
    pub paths: BTreeMap<(NodeId, usize), i64>,
}

impl Site {
    pub(crate) fn ns_on(&self, node: NodeId) -> Option<i64> {
        let teams = self.paths.range((node, 0)..=(node, usize::MAX));
        teams.map(|(_, &ns)| ns).reduce(i64::saturating_add)
    }

    /// The part of `time` that was spent waiting.
    pub(crate) fn row_wait_ns(&self) -> Option<f64> {
        Some(self.time.ns * self.wait_ns? as f64 / self.sum.total_ns.max(1) as f64)
    }

    /// The bytes that it sent, or those that it received if it only receives.
    pub(crate) fn bytes(&self) -> u64 {
        match self.sum.sent {
            0 => self.sum.received,
            sent => sent,
        }
    }
}

#[derive(Default)]
struct Sums {
    all: CallSite,
    wait_ns: i64,
    paths: BTreeMap<(NodeId, usize), i64>,
    /// By the index of a rank, and a thread.
    ns: FxHashMap<(usize, ThreadId), i64>,
}

/// The sites that the filter shows, the longest first. `waits` is by rank, routine and address.
pub(crate) fn sites(
    numbers: &Numbers,
    counter: Option<SiteCounter>,
    waits: &FxHashMap<(RankId, RegionId, u64), i64>,
) -> Vec<Site> {
    let run = numbers.run;
    let mut counted = counter.map(SiteCounter::into_sites).unwrap_or_default();
    let mut rows = BTreeMap::<(RegionId, Origin), Sums>::new();
    let teams = teams_by_thread(numbers);
    for (index, rank) in run.ranks().iter().enumerate() {
        for thread in rank.thread_ids() {
            let nodes = &numbers.profile.ranks[index].nodes[thread.index()];
            let team = teams.get(&(index, thread)).copied().unwrap_or(0);
            let sites = match rank.is_summary() {
                true => Vec::from_iter(
                    share_of_summary(rank, thread)
                        .into_iter()
                        .map(|it| (None, it)),
                ),
                false => {
                    let sites = counted.remove(&(rank.id(), thread)).into_iter().flatten();
                    Vec::from_iter(sites.map(|(node, site)| (nodes[node.index()], site)))
                }
            };
            for (node, site) in sites {
                if let Some(origin) = Origin::of(run, rank, site.address) {
                    let sums = rows.entry((RegionId(site.region), origin)).or_default();
                    sums.all.add(&site);
                    let ns = sums.ns.entry((index, thread)).or_default();
                    *ns = ns.saturating_add(site.total_ns);
                    if let Some(node) = node {
                        let ns = sums.paths.entry((node, team)).or_default();
                        *ns = ns.saturating_add(site.total_ns);
                    }
                }
            }
        }
    }
    for (&(rank, routine, address), &ns) in waits {
        let origin = run
            .find_rank(rank)
            .and_then(|rank| Origin::of(run, rank, address));
        if let Some(sums) = origin.and_then(|origin| rows.get_mut(&(routine, origin))) {
            sums.wait_ns = sums.wait_ns.saturating_add(ns);
        }
    }
    let shown = rows
        .into_iter()
        .filter(|((routine, _), sums)| sums.all.calls > 0 && run.shows(*routine));
    let mut sites = Vec::from_iter(shown.map(|((routine, origin), sums)| Site {
        routine,
        origin,
        sum: sums.all,
        time: numbers.time(|rank, thread| sums.ns.get(&(rank, thread)).copied()),
        wait_ns: (!run.is_summary()).then_some(sums.wait_ns.min(sums.all.total_ns)),
        paths: sums.paths,
    }));
    sites.sort_by(|a, b| b.time.ns.total_cmp(&a.time.ns));
    sites
}

/// By the index of a rank, and a thread.
fn teams_by_thread(numbers: &Numbers) -> FxHashMap<(usize, ThreadId), usize> {
    let mut teams = FxHashMap::default();
    for (index, team) in numbers.teams.iter().enumerate() {
        for member in &team.members {
            teams.extend((member.threads.iter()).map(|&thread| ((member.rank, thread), index)));
        }
    }
    teams
}

/// A summary has the sites of a whole rank. Threads that call the same routine are taken to share
/// each of its sites as they share its time; the sums over threads stay exact.
fn share_of_summary(rank: &Rank, thread: ThreadId) -> Vec<CallSite> {
    if rank.totals.sites.is_empty() {
        return Vec::new();
    }
    // By routine: the time of the threads before this one, of those and this, and of all.
    let mut times = FxHashMap::<u32, [u128; 3]>::default();
    for other in rank.thread_ids() {
        for node in rank.thread(other).summary.iter().flatten() {
            let counts = [other < thread, other <= thread, true];
            for (sum, counts) in times.entry(node.region).or_default().iter_mut().zip(counts) {
                *sum += u128::from(counts) * node.stats.total_ns.max(0) as u128;
            }
        }
    }
    let share = |site: &CallSite| {
        let &[before, through, all] = times.get(&site.region).filter(|it| it[0] < it[1])?;
        let up_to = |part: u128, whole: u64| (u128::from(whole).saturating_mul(part) / all) as u64;
        let own = |whole| up_to(through, whole) - up_to(before, whole);
        Some(CallSite {
            calls: own(site.calls),
            total_ns: own(site.total_ns.max(0) as u64) as i64,
            sent: own(site.sent),
            received: own(site.received),
            ..*site
        })
    };
    rank.totals.sites.iter().filter_map(share).collect()
}
