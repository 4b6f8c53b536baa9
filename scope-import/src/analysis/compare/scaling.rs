//! How the wall time changes with the number of ranks.

use std::collections::BTreeMap;

use scope_trace::table::Across;
use serde::Serialize;

/// Against the run with the fewest ranks.
#[derive(Serialize)]
pub struct Scaling {
    pub ranks: usize,
    pub speedup: f64,
    pub ideal: f64,
    pub strong: f64,
    pub weak: f64,
}

/// Runs with the same rank count are taken for repetitions, and their median is used.
/// `runs` are the number of ranks and the wall time of each.
pub(crate) fn scaling(runs: impl Iterator<Item = (usize, i64)>) -> Vec<Scaling> {
    let mut walls = BTreeMap::<usize, Vec<f64>>::new();
    for (ranks, wall) in runs.filter(|&(_, wall)| wall > 0) {
        walls.entry(ranks).or_default().push(wall as f64);
    }
    let walls = Vec::from_iter(
        walls
            .into_iter()
            .map(|(ranks, walls)| (ranks, Across::Median.of(walls, 0))),
    );
    let point = |&(ranks, wall): &(usize, f64)| {
        let (speedup, ideal) = (walls[0].1 / wall, ranks as f64 / walls[0].0 as f64);
        Scaling {
            ranks,
            speedup,
            ideal,
            strong: speedup / ideal,
            weak: speedup,
        }
    };
    walls.iter().map(point).collect()
}
