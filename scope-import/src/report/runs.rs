//! Several runs side by side: what changed, and how the program scales.

use std::collections::BTreeMap;

use scope::analysis::table::Across;

use super::data::{Change, RunHeading, Runs, Scaling};
use super::selection::Selection;
use crate::error::Result;
use crate::findings::{Subject, shown};
use crate::run::Run;

const MOST_CHANGES: usize = 20;

/// Compares the `earlier` runs and the one that the report is about.
pub fn compare(
    earlier: &[Run],
    last: &Subject,
    selection: &Selection,
    has_all_ranks: bool,
) -> Result<Runs> {
    let mut own = BTreeMap::<&str, Vec<i64>>::new();
    let mut runs = Vec::new();
    for (index, run) in earlier.iter().chain([last.run]).enumerate() {
        let profile = (index < earlier.len()).then(|| run.profile()).transpose()?;
        let subject = Subject::new(run, profile.as_ref().unwrap_or(last.profile));
        for &(region, stats) in &subject.regions {
            let times = own
                .entry(run.name(region))
                .or_insert_with(|| vec![0; earlier.len() + 1]);
            times[index] = subject.mean(stats.exclusive_ns);
        }
        runs.push(RunHeading {
            label: shown(run.label()),
            ranks: run.ranks().len(),
            wall: subject.wall_ns(),
        });
    }

    let mut own = Vec::from_iter(own);
    own.sort_by_key(|(_, times)| std::cmp::Reverse(times[earlier.len()].abs_diff(times[0])));
    let changes = own
        .into_iter()
        .take(MOST_CHANGES)
        .map(|(name, own)| Change {
            name: shown(name),
            region: last
                .run
                .find_region(name)
                .and_then(|region| selection.region(region)),
            own,
        });
    Ok(Runs {
        changes: changes.collect(),
        scaling: if has_all_ranks {
            scaling(&runs)
        } else {
            Vec::new()
        },
        runs,
    })
}

/// Runs with the same rank count are taken for repetitions, and their median is used.
fn scaling(runs: &[RunHeading]) -> Vec<Scaling> {
    let mut walls = BTreeMap::<usize, Vec<f64>>::new();
    for run in runs.iter().filter(|run| run.wall > 0) {
        walls.entry(run.ranks).or_default().push(run.wall as f64);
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
