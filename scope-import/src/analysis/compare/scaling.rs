//! How the wall time changes with the number of ranks and of threads.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::table::Across;
use serde::Serialize;

use crate::analysis::mpi::{is_mpi, setup_ns};
use crate::analysis::numbers::Numbers;

/// A problem that grows with the run leaves each rank as much to do. So if a larger run is this many
/// times as quick, as a whole or outside MPI, its problem did not.
const LESS_WORK: f64 = 1.1;

/// What became of the problem as the runs grew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Study {
    Strong,
    Weak,
}

/// What scaling needs of a run.
pub(crate) struct Shape {
    pub ranks: usize,
    /// Per rank.
    pub threads: usize,
    /// The run, less starting and stopping MPI.
    working_ns: f64,
    outside_mpi_ns: f64,
}

impl Shape {
    pub(crate) fn of(numbers: &Numbers) -> Self {
        let Numbers { run, profile, .. } = *numbers;
        let in_mpi = numbers.sets(|region| is_mpi(run.name_of(region)).then_some(()));
        Self {
            ranks: run.ranks().len(),
            threads: threads_per_rank(numbers),
            working_ns: numbers.run_ns.saturating_sub(setup_ns(run, profile)) as f64,
            outside_mpi_ns: numbers.run_ns as f64 - in_mpi.first().map_or(0.0, |it| it.own.ns),
        }
    }
}

/// Against the run with the fewest threads in all.
#[derive(Serialize)]
pub struct Scaling {
    pub ranks: usize,
    /// Per rank.
    pub threads: usize,
    /// Its place on the axis: its ranks, or if the runs differ in their threads, those of all ranks.
    pub size: usize,
    pub speedup: f64,
    pub ideal: f64,
    /// Each efficiency is there if the runs can be a study of its kind.
    pub strong: Option<f64>,
    pub weak: Option<f64>,
}

/// What the sizes of `points` count.
pub(crate) fn scaling_unit(points: &[Scaling]) -> &'static str {
    match points.iter().all(|point| point.size == point.ranks) {
        true => "ranks",
        false if points.iter().all(|point| point.ranks == 1) => "threads",
        false => "ranks × threads",
    }
}

/// The most threads that shared the calls of one region on one rank, side by side. A thread with a
/// job of its own, such as output, does not count.
fn threads_per_rank(numbers: &Numbers) -> usize {
    let mut sharing = BTreeMap::<_, usize>::new();
    for member in numbers.teams.iter().flat_map(|team| &team.members) {
        let threads = &numbers.profile.ranks[member.rank].threads;
        let calls = member.threads.iter().flat_map(|it| &threads[it.index()]);
        let regions = (calls.filter(|(_, stats)| stats.calls > 0))
            .map(|(node, _)| numbers.profile.node(*node).region());
        for region in BTreeSet::from_iter(regions) {
            *sharing.entry((member.rank, region)).or_default() += 1;
        }
    }
    // Threads that worked for another's call are in no team of their own.
    let crew = numbers.profile.widest_crew();
    sharing.into_values().fold(crew.max(1), usize::max)
}

/// Runs of the same shape are taken for repetitions, and their median is used. Runs that are all of
/// one size give nothing. Unless the user names the `study`, it is taken to be any that fits.
pub(crate) fn scaling(runs: &[Shape], study: Option<Study>) -> Vec<Scaling> {
    let runs = Vec::from_iter(runs.iter().filter(|run| run.working_ns > 0.0));
    let is_over_threads = runs.iter().any(|run| run.threads != runs[0].threads);
    let mut alike = BTreeMap::<_, Vec<&Shape>>::new();
    for run in runs {
        let size = run.ranks * if is_over_threads { run.threads } else { 1 };
        let shape = (size, run.threads, run.ranks);
        alike.entry(shape).or_default().push(run);
    }
    let Some((&(smallest, ..), first)) = alike.first_key_value() else {
        return Vec::new();
    };
    let gain = |runs: &[&Shape], time: fn(&Shape) -> f64| {
        let median = |runs: &[&Shape]| Across::Median.of(runs.iter().map(|it| time(it)), 0);
        median(first) / median(runs)
    };
    let speedup = |runs: &[&Shape]| gain(runs, |it| it.working_ns);
    let has_less_work =
        |runs: &Vec<&Shape>| speedup(runs).max(gain(runs, |it| it.outside_mpi_ns)) > LESS_WORK;
    let study = study.or(alike.values().any(has_less_work).then_some(Study::Strong));
    let points = Vec::from_iter(alike.iter().map(|(&(size, threads, ranks), runs)| {
        let (speedup, ideal) = (speedup(runs), size as f64 / smallest as f64);
        Scaling {
            ranks,
            threads,
            size,
            speedup,
            ideal,
            strong: (study != Some(Study::Weak)).then_some(speedup / ideal),
            weak: (study != Some(Study::Strong)).then_some(speedup),
        }
    }));
    let grows = points.iter().any(|point| point.ideal > 1.0);
    if grows { points } else { Vec::new() }
}
