//! Two sets of sampled runs, function by function.
//!
//! A function's time is its samples times the period, so two runs of one program differ by chance.
//! Each [`Difference`] says by how much they can.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use scope_trace::Location;
use scope_trace::table::Across;

use super::comparison::{Difference, Values};
use super::metric::Metric;
use crate::analysis::samples::{Samples, Tally};
use crate::run::Run;

/// Many functions are judged at once, so chance gets a wide berth: it goes this many standard
/// deviations too high for 1 function in 740.
const DEVIATIONS: f64 = 3.0;
/// A function with less of the samples in every run is only part of their sum, unless it was asked
/// for by name.
const LEAST_SHARE: f64 = 0.01;

/// One run, reduced to one CPU time for each function.
pub(super) struct Estimates<'a> {
    functions: BTreeMap<&'a str, (Tally, Option<Location>)>,
    /// The own samples of the functions that the filter lets through.
    shown: Tally,
    all: Tally,
    /// What a sum over the ranks is divided by.
    ranks: f64,
    is_chosen: bool,
}

impl<'a> Estimates<'a> {
    pub(super) fn of(run: &'a Run, samples: &Samples, metric: Metric, across: Across) -> Self {
        let (names, mut shown) = (run.names(), Tally::default());
        let mut functions = BTreeMap::new();
        for row in samples.functions(run, |_| true) {
            let function = names.function(row.function);
            if run.filter.shows(&function.name) {
                // A library's source is not at hand, and not the user's to change.
                let location = function
                    .declared
                    .filter(|_| samples.stacks.is_programs(row.function));
                let location = location.map(|it| Location::new(names.file(it.file), Some(it.line)));
                // Only its name follows a function from one build to the next.
                let sum = functions.entry(function.name.as_str());
                sum.or_insert((Tally::default(), location)).0 += match metric {
                    Metric::Total => row.total,
                    _ => row.own,
                };
                shown += row.own;
            }
        }
        Self {
            functions,
            shown,
            all: samples.all,
            ranks: match across {
                Across::Sum => 1.0,
                _ => run.ranks().len() as f64,
            },
            is_chosen: !run.filter.include.is_empty(),
        }
    }

    /// The time of each function, by name.
    pub(super) fn times(&self) -> BTreeMap<&'a str, f64> {
        let functions = self.functions.iter();
        BTreeMap::from_iter(functions.map(|(&name, it)| (name, it.0.ns as f64 / self.ranks)))
    }

    fn tally(&self, name: &str) -> Tally {
        self.functions.get(name).map(|it| it.0).unwrap_or_default()
    }

    /// The variance of a tally's time. Which samples are a function's is chance, but how many there
    /// are in all is not: they come by the clock, and can be off by only one.
    fn variance(&self, tally: Tally) -> f64 {
        let period_ns = self.all.ns as f64 / self.all.samples.max(1) as f64;
        let others = (1.0 - tally.share(self.all)).max(0.0);
        (tally.samples as f64 * others + 1.0) * (period_ns / self.ranks).powi(2)
    }
}

/// The functions, the largest change first, and then all their samples together.
pub(super) fn compare<'a>(
    base: &[Estimates<'a>],
    candidate: &[Estimates<'a>],
) -> Vec<Difference<'a>> {
    let runs = || candidate.iter().chain(base);
    let large = runs().flat_map(|run| {
        let least = if run.is_chosen { 0.0 } else { LEAST_SHARE };
        let functions = run.functions.iter();
        let large =
            functions.filter(move |(_, it)| it.0.samples > 0 && it.0.share(run.all) >= least);
        large.map(|(name, _)| *name)
    });
    let rows = BTreeSet::from_iter(large).into_iter().map(|name| {
        let mut row = difference(name, [base, candidate], |_, run| run.tally(name));
        let location = runs().find_map(|run| run.functions.get(name)?.1.clone());
        row.location = location.map(Cow::Owned);
        let has = |side: &[Estimates]| side.iter().any(|run| run.functions.contains_key(name));
        row.found_in([base, candidate].map(has))
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));
    rows.push(difference(
        "(all functions)",
        [base, candidate],
        |_, run| run.shown,
    ));
    rows
}

/// The same for anything else that two single runs have samples of, such as a line.
pub(super) fn between<'a>(
    name: &'a str,
    runs: [&Estimates; 2],
    tallies: [Tally; 2],
) -> Difference<'a> {
    difference(name, runs.map(std::slice::from_ref), |side, _| {
        tallies[side]
    })
}

/// `tally` is given the number of a side, and one of its runs.
fn difference<'a>(
    name: &'a str,
    sides: [&[Estimates]; 2],
    tally: impl Fn(usize, &Estimates) -> Tally,
) -> Difference<'a> {
    let tally = &tally;
    let runs = |side: usize| sides[side].iter().map(move |run| (run, tally(side, run)));
    let values = |side| {
        let times = runs(side).map(|(run, tally)| tally.ns as f64 / run.ranks);
        Values::of(&Vec::from_iter(times), 0)
    };
    let variance = |side: usize| {
        let sum: f64 = runs(side).map(|(run, tally)| run.variance(tally)).sum();
        let count = sides[side].len();
        // A median of three or more varies by up to this much more than their mean.
        let of_median = if count > 2 {
            std::f64::consts::FRAC_PI_2
        } else {
            1.0
        };
        of_median * sum / (count * count) as f64
    };
    let shares = runs(0).chain(runs(1)).map(|(run, it)| it.share(run.all));
    Difference {
        is_throttled: false,
        name,
        location: None,
        share: shares.fold(0.0, f64::max),
        base: values(0),
        candidate: values(1),
        sampling_error: DEVIATIONS * (variance(0) + variance(1)).sqrt(),
    }
}
