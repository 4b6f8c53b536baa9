//! Two sets of runs, region by region.

use std::borrow::Cow;
use std::collections::BTreeSet;

use scope_trace::Location;
use scope_trace::table::{Across, Spread};

use super::measures::Measures;
use super::metric::Metric;

/// What changed from a base to a candidate.
#[derive(Debug, Default)]
pub(crate) struct Comparison<'a> {
    /// Every region of either side, the largest change first.
    pub regions: Vec<Difference<'a>>,
    /// The regions together, if the metric has such a value.
    pub overall: Option<Difference<'a>>,
    /// The sampled functions in the same order, and last their sum. Empty unless they are compared.
    pub functions: Vec<Difference<'a>>,
    /// How many rows [`shorten`](Self::shorten) took out.
    pub left_out: usize,
    /// A region that lacks the counts of some calls in some run, if the metric is a counter.
    pub undercounted: Option<&'a str>,
    /// Why its figures may mislead, a sentence each.
    pub doubts: Vec<String>,
}

/// One region or function on both sides.
#[derive(Clone, Debug)]
pub(crate) struct Difference<'a> {
    pub name: &'a str,
    /// In the candidate if it is there, since that is the code at hand.
    pub location: Option<Cow<'a, Location>>,
    /// `None` if the region is new.
    pub base: Option<Values>,
    /// `None` if the region is gone.
    pub candidate: Option<Values>,
    /// How far from the truth chance can have put the change. It is 0 for what was measured.
    pub sampling_error: f64,
    /// The most that it takes of any of the runs, or for a function of their samples.
    pub share: f64,
    /// Whether its values are sums that lack calls, because some run throttled it.
    pub is_throttled: bool,
}

/// A value over the runs of one side.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct Values {
    pub median: f64,
    pub min: f64,
    pub max: f64,
    /// The median number of calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<f64>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(base: &[Measures<'a>], candidate: &[Measures<'a>], metric: Metric) -> Self {
        let runs = || candidate.iter().chain(base);
        let names = runs().flat_map(|run| run.regions.keys().copied());
        let row = |name| Difference {
            name,
            location: runs()
                .find_map(|run| run.regions.get(name)?.location)
                .map(Cow::Borrowed),
            sampling_error: 0.0,
            share: runs()
                .filter_map(|run| Some(run.regions.get(name)?.share))
                .fold(0.0, f64::max),
            is_throttled: metric.is_sum()
                && runs().any(|run| run.regions.get(name).is_some_and(|it| it.is_throttled)),
            base: Values::of_region(base, name, metric),
            candidate: Values::of_region(candidate, name, metric),
        };
        let mut regions = Vec::from_iter(BTreeSet::from_iter(names).into_iter().map(row));
        regions.sort_by(|a, b| b.change().abs().total_cmp(&a.change().abs()));

        let overall = |side: &[Measures]| {
            let values: Option<Vec<_>> = side.iter().map(|run| run.overall).collect();
            Values::of(&values?, 0)
        };
        let overall = Difference {
            name: match metric {
                Metric::Wall => "(whole run)",
                _ => "(all regions)",
            },
            location: None,
            sampling_error: 0.0,
            share: 1.0,
            is_throttled: false,
            base: overall(base),
            candidate: overall(candidate),
        };
        let overall = Some(overall).filter(|it| it.sides().is_some());
        Self {
            regions,
            overall,
            undercounted: runs().find_map(|run| run.undercounted),
            ..Self::default()
        }
    }

    /// Keeps the `top` largest changes among the rows with at least `min_share`, the sums, and any
    /// row that `must_stay`.
    pub(crate) fn shorten(
        &mut self,
        top: Option<usize>,
        min_share: Option<f64>,
        must_stay: impl Fn(&Difference) -> bool,
    ) {
        let (before, sum) = (self.rows().count(), self.functions.pop());
        for rows in [&mut self.regions, &mut self.functions] {
            let mut places = 0..top.unwrap_or(usize::MAX);
            rows.retain(|row| {
                let is_large = min_share.is_none_or(|least| row.share >= least);
                (is_large && places.next().is_some()) || must_stay(row)
            });
        }
        self.functions.extend(sum);
        self.left_out += before - self.rows().count();
    }

    /// The regions, their sum, and then the same of the functions.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &Difference<'a>> {
        self.regions
            .iter()
            .chain(&self.overall)
            .chain(&self.functions)
    }
}

impl<'a> Difference<'a> {
    /// Between two single runs, each of which has a time for it or lacks it.
    pub(super) fn measured(name: &'a str, times: [Option<f64>; 2]) -> Self {
        let [base, candidate] = times.map(|ns| Values::of(ns.as_slice(), 0));
        Self {
            name,
            location: None,
            base,
            candidate,
            sampling_error: 0.0,
            share: 0.0,
            is_throttled: false,
        }
    }

    /// Takes out a side that lacks it. What only one side happened to sample is neither new nor gone.
    pub(super) fn found_in(mut self, [base, candidate]: [bool; 2]) -> Self {
        if !self.is_within_sampling_error() {
            self.base = self.base.filter(|_| base);
            self.candidate = self.candidate.filter(|_| candidate);
        }
        self
    }

    /// The base and the candidate, if both have the region.
    pub(crate) fn sides(&self) -> Option<(Values, Values)> {
        self.base.zip(self.candidate)
    }

    /// The candidate's median less the base's. A side without the region counts as 0.
    pub(crate) fn change(&self) -> f64 {
        let median = |side: Option<Values>| side.map_or(0.0, |values| values.median);
        median(self.candidate) - median(self.base)
    }

    /// The change as a percentage of the base, if both sides have the region and the base is not 0.
    pub(crate) fn percent(&self) -> Option<f64> {
        let (base, _) = self.sides().filter(|(base, _)| base.median > 0.0)?;
        Some(100.0 * self.change() / base.median)
    }

    /// Whether the change is no more than the chance in the samples.
    pub(crate) fn is_within_sampling_error(&self) -> bool {
        self.change() != 0.0 && self.change().abs() <= self.sampling_error
    }

    /// Whether repeating a run could account for the change: the ranges of the two sides overlap,
    /// or the runs of the base differ by as much among themselves.
    pub(crate) fn is_within_spread(&self) -> bool {
        self.sides().is_some_and(|(base, candidate)| {
            let overlap = candidate.min <= base.max && base.min <= candidate.max;
            self.change() != 0.0 && (overlap || self.change().abs() <= base.max - base.min)
        })
    }
}

impl Values {
    fn of_region(side: &[Measures], name: &str, metric: Metric) -> Option<Self> {
        let measures = side.iter().filter_map(|run| run.regions.get(name));
        let (values, calls): (Vec<_>, Vec<_>) = measures.map(|m| (m.value, m.calls)).unzip();
        let runs = if metric.is_sum() { side.len() } else { 0 };
        Some(Self {
            calls: Some(Across::Median.of(calls, runs)),
            ..Self::of(&values, runs)?
        })
    }

    /// If there are fewer `values` than `runs`, the rest are 0.
    pub(super) fn of(values: &[f64], runs: usize) -> Option<Self> {
        let Spread { min, max, .. } = Spread::of(values.iter().copied(), runs);
        let median = Across::Median.of(values.iter().copied(), runs);
        (!values.is_empty()).then_some(Self {
            median,
            min,
            max,
            calls: None,
        })
    }
}
