//! Tells apart threads that have no names or all the same, by the regions that they enter.
//!
//! A thread that C or Fortran started has no name. If one that writes checkpoints were averaged
//! with an OpenMP pool, each would seem to idle in the other's regions. Nor does tokio name
//! the threads for blocking work differently from those that poll.

use std::collections::BTreeSet;

use scope_trace::ids::{NodeId, RegionId, ThreadId};

use crate::analysis::profile::Profile;
use crate::run::Run;

/// Threads that do more unrelated things than this are a pool that is handed tasks.
const MOST_JOBS: usize = 8;

/// The jobs of a run's threads of one name. Threads that enter a common region have the same. A
/// name says that its threads are alike, so there only their outermost regions count.
pub(super) struct Jobs<'a> {
    run: &'a Run,
    profile: &'a Profile,
    /// By region, a costlier one of the same job, if there is one.
    above: Vec<Option<RegionId>>,
    are_told_apart: bool,
    is_named: bool,
}

impl<'a> Jobs<'a> {
    pub(super) fn new(run: &'a Run, profile: &'a Profile, name: &str) -> Self {
        let mut jobs = Self {
            run,
            profile,
            above: vec![None; run.regions().len()],
            are_told_apart: true,
            is_named: !name.is_empty(),
        };
        let mut threads = Vec::new();
        for (index, rank) in run.ranks().iter().enumerate() {
            let has_name = |&it: &_| !rank.thread(it).is_main && rank.thread(it).name == name;
            threads.extend(rank.thread_ids().filter(has_name).map(|it| (index, it)));
        }
        let mut totals = vec![0_i64; run.regions().len()];
        for (region, ns) in threads.iter().flat_map(|&(rank, it)| jobs.calls(rank, it)) {
            totals[region.index()] = totals[region.index()].saturating_add(ns);
        }
        for &(rank, thread) in &threads {
            let regions = Vec::from_iter(jobs.calls(rank, thread).map(|it| it.0));
            let tops = regions.iter().map(|&it| jobs.top(it));
            let Some(job) = tops.clone().max_by_key(|it| (totals[it.index()], *it)) else {
                continue;
            };
            // Its own regions point straight at the job, which keeps the way there short.
            for region in Vec::from_iter(tops).into_iter().chain(regions) {
                jobs.above[region.index()] = Some(job).filter(|&job| job != region);
            }
        }
        let all = threads.iter().filter_map(|&(rank, it)| jobs.of(rank, it));
        jobs.are_told_apart = (2..=MOST_JOBS).contains(&BTreeSet::from_iter(all).len());
        jobs
    }

    /// The costliest region of a thread's job, unless the threads are one team.
    pub(super) fn of(&self, rank: usize, thread: ThreadId) -> Option<RegionId> {
        let (region, _) = self.calls(rank, thread).next()?;
        self.are_told_apart.then(|| self.top(region))
    }

    fn top(&self, mut region: RegionId) -> RegionId {
        while let Some(above) = self.above[region.index()] {
            region = above;
        }
        region
    }

    /// The region and the total of each of a thread's call paths, whether a call is open or not.
    fn calls(&self, rank: usize, thread: ThreadId) -> impl Iterator<Item = (RegionId, i64)> {
        let paths = self.profile.ranks[rank].threads[thread.index()].iter();
        let counts = |it: &&(NodeId, _)| !self.is_named || self.profile.node(it.0).parent.is_none();
        paths.filter(counts).map(|(node, stats)| {
            let region = self.profile.node(*node).region();
            let region = self.run.recorded_region(region);
            (region, stats.total_ns)
        })
    }
}
