//! Several runs side by side: what changed, and how the program scales.

use scope_trace::table::Across;

use super::data::{Change, RunHeading, Runs};
use super::selection::Selection;
use crate::analysis::compare::{
    Comparison, Difference, Measures, Metric, scaling, scaling_unit, threads_per_rank,
};
use crate::analysis::findings::{Subject, shown};
use crate::analysis::mpi::setup_ns;
use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Durations;
use crate::error::Result;
use crate::run::Run;

const MOST_CHANGES: usize = 20;

/// Compares the `earlier` runs and the one that the report is about, as `diff` does by default.
pub fn compare(earlier: &[Run], last: &Subject, selection: &Selection) -> Result<Runs> {
    let (mut runs, mut measures, mut work) = (Vec::new(), Vec::new(), Vec::new());
    for (index, run) in earlier.iter().chain([last.run]).enumerate() {
        let read = (index < earlier.len()).then(|| run.profile()).transpose()?;
        let profile = read.as_ref().unwrap_or(last.profile);
        measures.push(Measures::of(
            run,
            profile,
            &Durations::default(),
            Metric::Own,
            Across::Mean,
        ));
        let numbers = Numbers::new(run, profile);
        let threads = threads_per_rank(&numbers);
        let working_ns = numbers.run_ns.saturating_sub(setup_ns(run, profile));
        work.push((run.ranks().len(), threads, working_ns));
        runs.push(RunHeading {
            label: match run.window() {
                Some(window) if run.window() != last.run.window() => {
                    shown(&format!("{} ({window})", run.label()))
                }
                _ => shown(run.label()),
            },
            ranks: run.ranks().len(),
            threads,
            wall: numbers.run_ns,
        });
    }

    let comparison = Comparison::new(&measures[..1], &measures[earlier.len()..], Metric::Own);
    let change = |&Difference { name, .. }: &Difference| {
        let own = |run: &Measures| {
            run.regions
                .get(name)
                .map_or(0, |own| own.value.round_ties_even() as i64)
        };
        Change {
            name: shown(name),
            region: last
                .run
                .region_named(name)
                .and_then(|region| selection.region(region)),
            own: measures.iter().map(own).collect(),
        }
    };
    // Without all of their ranks, runs say nothing about scaling.
    let whole = work
        .into_iter()
        .filter(|_| last.run.filter.ranks.is_empty());
    let scaling = scaling(whole);
    Ok(Runs {
        changes: comparison
            .regions
            .iter()
            .take(MOST_CHANGES)
            .map(change)
            .collect(),
        unit: scaling_unit(&scaling),
        scaling,
        runs,
    })
}
