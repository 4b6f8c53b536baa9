//! One run, reduced to one number for each region.

use std::collections::BTreeMap;

use scope_trace::Location;
use scope_trace::table::Across;

use super::metric::Metric;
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
}

/// One region of [`Measures`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure<'a> {
    pub value: f64,
    pub calls: f64,
    pub location: Option<&'a Location>,
}

impl<'a> Measures<'a> {
    /// Reads the run. Sums are taken per rank and combined by `across`.
    pub(crate) fn read(run: &'a Run, metric: Metric, across: Across) -> Result<Self> {
        if metric == Metric::Wall && run.ranks().iter().any(|rank| rank.is_flat) {
            return Err(Error::usage(format!(
                "{} has no wall time, only totals by region; choose another --metric",
                run.label()
            )));
        }
        let counter = metric.percentile().map(|_| DurationCounter::default());
        if counter.is_some() {
            run.require_calls("a percentile")?;
        }
        let profile = run.profile_with(&counter)?;
        let durations = counter
            .map(DurationCounter::into_durations)
            .unwrap_or_default();
        Ok(Self::of(run, &profile, &durations, metric, across))
    }

    /// Only a percentile needs the `durations`.
    pub(crate) fn of(
        run: &'a Run,
        profile: &Profile,
        durations: &Durations,
        metric: Metric,
        across: Across,
    ) -> Self {
        let ranks = run.ranks().len();
        let mut sums = vec![Vec::new(); run.regions().len()];
        let mut overall = vec![0.0; ranks];
        for (rank, overall) in overall.iter_mut().enumerate() {
            let regions = profile.regions_of_rank(rank);
            for (region, stats) in regions.into_iter().filter(|&(id, _)| run.shows(id)) {
                let (calls, own) = (stats.calls as f64, stats.exclusive_ns as f64);
                // Totals overlap, so what they come to together is the sum of the own times.
                let (value, part) = match metric {
                    Metric::Calls => (calls, calls),
                    Metric::Total => (stats.total_ns as f64, own),
                    _ => (own, own),
                };
                sums[region as usize].push((value, calls));
                *overall += part;
            }
        }

        let mut regions = BTreeMap::new();
        for (region, stats) in profile
            .regions()
            .into_iter()
            .filter(|&(id, _)| run.shows(id))
        {
            let sums = &sums[region as usize];
            let value = match metric {
                Metric::Own | Metric::Total | Metric::Calls => {
                    Some(across.of(sums.iter().map(|&(value, _)| value), ranks))
                }
                Metric::Mean => Some(stats.total_ns as f64 / stats.calls as f64),
                Metric::Min => Some(stats.min_ns as f64),
                Metric::Max => Some(stats.max_ns as f64),
                Metric::P50 | Metric::P95 | Metric::P99 => metric
                    .percentile()
                    .and_then(|part| durations.histogram(region).percentile(part, &stats)),
                Metric::Wall => None,
            };
            if let Some(value) = value {
                let calls = across.of(sums.iter().map(|&(_, calls)| calls), ranks);
                let location = run.location(region);
                regions.insert(
                    run.name(region),
                    Measure {
                        value,
                        calls,
                        location,
                    },
                );
            }
        }

        let shows_all = (0..run.regions().len() as u32).all(|region| run.shows(region));
        let overall = match metric {
            Metric::Wall => Some(run.wall_ns() as f64),
            Metric::Total if !shows_all => None,
            _ => metric.is_sum().then(|| across.of(overall, ranks)),
        };
        Self { regions, overall }
    }
}
