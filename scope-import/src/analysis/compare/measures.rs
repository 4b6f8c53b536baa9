//! One run, reduced to one number for each region.

use std::collections::BTreeMap;

use scope_trace::Location;
use scope_trace::ids::RegionId;
use scope_trace::table::Across;

use super::counts::RegionCounts;
use super::metric::Metric;
use crate::analysis::numbers::{Grouping, Numbers, Row};
use crate::analysis::pass::Analysis;
use crate::analysis::profile::{DurationCounter, Durations, Profile};
use crate::error::{Error, Result};
use crate::run::Run;

/// What a comparison needs of a run.
#[derive(Debug)]
pub(crate) struct Measures<'a> {
    /// By name, the regions that have calls and that no filter hides.
    pub regions: BTreeMap<&'a str, Measure<'a>>,
    /// The value for those regions together, if the metric has one.
    pub overall: Option<f64>,
    /// One of those regions that lacks the counts of some calls, if the metric is a counter.
    pub undercounted: Option<&'a str>,
}

/// One region of [`Measures`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure<'a> {
    pub value: f64,
    pub calls: f64,
    /// Of its own time where that is compared, and else of its total.
    pub share: f64,
    pub location: Option<&'a Location>,
    pub is_throttled: bool,
}

impl<'a> Measures<'a> {
    /// Reads the run, and feeds `also` in the same pass. `across` combines its ranks, and the
    /// threads of a pool.
    pub(super) fn read(
        run: &'a Run,
        metric: Metric,
        across: Across,
        also: impl Analysis,
    ) -> Result<(Self, Profile)> {
        if metric == Metric::Wall && run.ranks().iter().any(|rank| rank.is_flat) {
            return Err(Error::usage(format!(
                "{} has no wall time, only totals by region; choose another --metric",
                run.label()
            )));
        }
        if let Metric::Counter(it) = metric {
            run.require_counter(it.name)?;
        }
        let counter = metric.percentile().map(|_| DurationCounter::default());
        if counter.is_some() {
            run.require_calls("a percentile")?;
        }
        let profile = run.profile_with(&(&counter, also))?;
        let durations = counter
            .map(DurationCounter::into_durations)
            .unwrap_or_default();
        Ok((Self::of(run, &profile, &durations, metric, across), profile))
    }

    /// Only a percentile needs the `durations`.
    pub(super) fn of(
        run: &'a Run,
        profile: &Profile,
        durations: &Durations,
        metric: Metric,
        across: Across,
    ) -> Self {
        let numbers = Numbers::with(run, profile, Grouping::Pools, across);
        let (counted, is_total) = match metric {
            Metric::Counter(it) => (RegionCounts::of(run, profile, it.name, across), it.is_total),
            _ => (RegionCounts::default(), metric == Metric::Total),
        };
        let value = |row: &Row| match metric {
            Metric::Counter(_) => counted.value(row.key, is_total),
            Metric::Own => Some(row.own.ns),
            Metric::Total => Some(row.total.ns),
            Metric::ThreadTime => Some(row.own.thread_ns),
            Metric::Calls => Some(row.calls),
            Metric::Mean => Some(row.per_call_ns()),
            Metric::Min => Some(row.sum.min_ns as f64),
            Metric::Max => Some(row.sum.max_ns as f64),
            Metric::P50 | Metric::P95 | Metric::P99 => {
                (durations.histogram(row.key)).percentile(metric.percentile()?, &row.sum)
            }
            Metric::Wall => None,
        };
        let measure = |row: Row| {
            let measure = Measure {
                value: value(&row)?,
                calls: row.calls,
                share: match metric {
                    Metric::Own | Metric::ThreadTime => row.own.share,
                    Metric::Counter(_) if !is_total => row.own.share,
                    _ => row.total.share,
                },
                location: run.location_of(row.key),
                is_throttled: run.region(row.key).is_throttled,
            };
            Some((run.name_of(row.key), measure))
        };
        // How long a call has been open says nothing of how long it takes.
        let counts = |region| run.shows(region) && run.is_recorded(region);
        let shown = numbers.regions().into_iter().filter(|row| counts(row.key));

        // Totals overlap, so what they come to together is the sum of the own times.
        let shows_all = run.region_ids().all(|region| run.shows(region));
        let overall = match metric {
            Metric::Wall => Some(numbers.run_ns as f64),
            _ if is_total && !shows_all => None,
            Metric::Counter(_) => counted.together(counts),
            _ => metric.is_sum().then(|| {
                // A sum does not look at its row's key.
                let all = numbers.sets(|region| counts(region).then(RegionId::default));
                all.first().and_then(value).unwrap_or(0.0)
            }),
        };
        let undercounted = counted.short(is_total).find(|&region| counts(region));
        Self {
            undercounted: undercounted.map(|region| run.name_of(region)),
            regions: shown.filter_map(measure).collect(),
            overall,
        }
    }
}
