//! How the wall time changes with the number of ranks and of threads.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::table::Across;
use serde::Serialize;

use crate::analysis::numbers::Numbers;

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
    pub strong: f64,
    pub weak: f64,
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
pub(crate) fn threads_per_rank(numbers: &Numbers) -> usize {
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
/// one size give nothing. `runs` are the ranks, the threads per rank and the wall time of each.
pub(crate) fn scaling(runs: impl Iterator<Item = (usize, usize, i64)>) -> Vec<Scaling> {
    let runs = Vec::from_iter(runs.filter(|&(.., wall)| wall > 0));
    let is_over_threads = runs.iter().any(|run| run.1 != runs[0].1);
    let mut walls = BTreeMap::<_, Vec<f64>>::new();
    for (ranks, threads, wall) in runs {
        let size = if is_over_threads {
            ranks * threads
        } else {
            ranks
        };
        walls
            .entry((size, threads, ranks))
            .or_default()
            .push(wall as f64);
    }
    let medians = walls
        .into_iter()
        .map(|(shape, walls)| (shape, Across::Median.of(walls, 0)));
    let walls = Vec::from_iter(medians);
    let point = |&((size, threads, ranks), wall): &((usize, usize, usize), f64)| {
        let ((smallest, ..), first) = walls[0];
        let (speedup, ideal) = (first / wall, size as f64 / smallest as f64);
        Scaling {
            ranks,
            threads,
            size,
            speedup,
            ideal,
            strong: speedup / ideal,
            weak: speedup,
        }
    };
    let points = Vec::from_iter(walls.iter().map(point));
    let grows = points.iter().any(|point| point.ideal > 1.0);
    if grows { points } else { Vec::new() }
}
