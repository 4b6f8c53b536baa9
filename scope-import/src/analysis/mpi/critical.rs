//! The critical path: the chain of work that decides when the run ends.
//!
//! It is found from the end. Go back along the thread that finished last until it comes out of a
//! wait, change to the thread that it waited for, and so on to the start.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use scope_trace::ids::{FunctionId, RankId};

use super::model::{CriticalPath, CriticalRegion, FunctionPart};
use super::parties::Party;
use super::pause::{Manner, Pause};
use super::sorter::{Sorted, Sorter, time, word};
use super::waits::{add_to, largest};
use super::work::{Activity, Work};
use crate::error::Result;
use crate::run::Run;

/// How many functions are named in one row, and the least part that each must have.
const NAMED_FUNCTIONS: usize = 3;
const LEAST_PART: f64 = 0.1;
/// Fewer samples than this name nothing with any confidence.
const FEWEST_SAMPLES: i64 = 5;

/// Takes the pauses in any order.
#[derive(Default)]
pub(super) struct Backwards(Sorter<3>);

impl Backwards {
    pub(super) fn add(&mut self, pause: &Pause) -> Result<()> {
        if pause.manner == Manner::Aside {
            return Ok(());
        }
        let [party, cause] = [pause.party, pause.cause].map(|it| it.0.into());
        self.0.push([!word(pause.until), party, cause])
    }

    /// The path that ends on thread `last`.
    pub(super) fn path_to(self, mut last: Party) -> Result<PathSums> {
        let (mut pauses, mut legs) = (self.0.sorted()?, Sorter::default());
        let mut end = i64::MAX;
        while let Some([until, party, cause]) = pauses.take()? {
            if party == u64::from(last.0) && time(!until) < end {
                legs.push([word(end), party])?;
                (end, last) = (time(!until), Party(cause as u32));
            }
        }
        legs.push([word(end), last.0.into()])?;
        Ok(PathSums {
            legs: legs.sorted()?,
            since: i64::MIN,
            by_region: FxHashMap::default(),
        })
    }
}

/// Adds up the work that is on the path.
pub(super) struct PathSums {
    /// The end and the thread of each stretch that is still to come.
    legs: Sorted<2>,
    /// The start of the first of those.
    since: i64,
    by_region: FxHashMap<Activity, OnPath>,
}

#[derive(Default)]
struct OnPath {
    by_rank: FxHashMap<RankId, i64>,
    by_function: FxHashMap<FunctionId, i64>,
}

impl PathSums {
    /// Work must come in order of its end.
    pub(super) fn add(&mut self, work: &Work, rank: RankId) -> Result<()> {
        while let Some([end, _]) = self.legs.take_if(|leg| time(leg[0]) < work.to)? {
            self.since = time(end);
        }
        if self
            .legs
            .peek()
            .is_some_and(|leg| leg[1] == u64::from(work.party.0))
        {
            let sums = self.by_region.entry(work.activity).or_default();
            let sum = match work.function {
                Some(function) => sums.by_function.entry(function).or_default(),
                None => sums.by_rank.entry(rank).or_default(),
            };
            add_to(sum, work.within(self.since, i64::MAX));
        }
        Ok(())
    }

    /// `period_ns` is what one sample stands for.
    pub(super) fn into_regions(self, run: &Run, period_ns: i64) -> CriticalPath {
        let row = |(activity, sums): (Activity, OnPath)| {
            let path_ns = sums.by_rank.values().copied().fold(0, i64::saturating_add);
            let (rank, rank_ns) = largest(&sums.by_rank);
            let functions = sums.by_function.into_iter();
            let functions =
                functions.map(|(id, ns)| (id, ns as f64, ns / FEWEST_SAMPLES >= period_ns));
            CriticalRegion {
                region: activity.map(|region| run.name_of(region).to_owned()),
                path_ns,
                rank,
                rank_ns,
                estimated_functions: parts(run, functions, path_ns),
            }
        };
        let rows = self.by_region.into_iter().map(row);
        let mut regions = Vec::from_iter(rows.filter(|row| row.path_ns > 0));
        regions
            .sort_by(|a, b| (Reverse(a.path_ns), &a.region).cmp(&(Reverse(b.path_ns), &b.region)));
        let lengths = regions.iter().map(|it| it.path_ns);
        CriticalPath {
            length_ns: lengths.fold(0, i64::saturating_add),
            regions,
        }
    }
}

/// The functions with the largest parts of the sampled time. Each comes with its time, and whether
/// that is beyond chance. There are none if the samples say little about `whole_ns`, as of a sleep.
pub(super) fn parts(
    run: &Run,
    times: impl Iterator<Item = (FunctionId, f64, bool)>,
    whole_ns: i64,
) -> Vec<FunctionPart> {
    let times = Vec::from_iter(times.filter(|it| it.1 > 0.0));
    let whole: f64 = times.iter().map(|it| it.1).sum();
    if whole < LEAST_PART * whole_ns as f64 {
        return Vec::new();
    }
    let large = times
        .into_iter()
        .filter(|it| it.2 && it.1 >= LEAST_PART * whole);
    let mut parts = Vec::from_iter(large.map(|(function, ns, _)| FunctionPart {
        name: run.names().function(function).name.clone(),
        part: ns / whole,
    }));
    parts.sort_by(|a, b| b.part.total_cmp(&a.part).then_with(|| a.name.cmp(&b.name)));
    parts.truncate(NAMED_FUNCTIONS);
    parts
}
