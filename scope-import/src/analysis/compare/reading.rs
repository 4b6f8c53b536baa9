//! A run that has been read already, for those who show more of a comparison than its table.

use std::collections::BTreeMap;
use std::slice;

use scope_trace::table::Across;

use super::comparison::Comparison;
use super::doubts::doubts;
use super::functions::Estimates;
use super::measures::Measures;
use super::metric::Metric;
use super::sides::Sides;
use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Durations;
use crate::analysis::samples::Samples;
use crate::analysis::sites::Site;

/// It is compared as `diff` does by default: by own time, as a mean over the ranks.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub numbers: &'a Numbers<'a>,
    pub samples: Option<&'a Samples>,
    pub sites: &'a [Site],
}

impl<'a> Reading<'a> {
    /// What `diff` says of the two runs, with the doubts about their wall times.
    pub(crate) fn compare(self, candidate: Self) -> Comparison<'a> {
        let sides = Sides {
            base: slice::from_ref(self.numbers.run),
            candidate: slice::from_ref(candidate.numbers.run),
            metric: Metric::Own,
            across: Across::Mean,
            by: None,
        };
        let estimates = self.estimates().zip(candidate.estimates());
        let estimates = Vec::from_iter(estimates.into_iter().flat_map(<[_; 2]>::from));
        let mut comparison = sides.judge(&[self.measures(), candidate.measures()], &estimates);
        comparison.doubts = doubts(sides.runs(), true, &comparison);
        comparison
    }

    /// The own time of each region, by name.
    pub(crate) fn region_times(self) -> BTreeMap<&'a str, f64> {
        let regions = self.measures().regions.into_iter();
        regions.map(|(name, it)| (name, it.value)).collect()
    }

    /// The same of each function that was sampled.
    pub(crate) fn function_times(self) -> BTreeMap<&'a str, f64> {
        self.estimates().map(|it| it.times()).unwrap_or_default()
    }

    fn measures(self) -> Measures<'a> {
        let Numbers { run, profile, .. } = *self.numbers;
        let durations = Durations::default();
        Measures::of(run, profile, &durations, Metric::Own, Across::Mean)
    }

    pub(super) fn estimates(self) -> Option<Estimates<'a>> {
        let estimates = |it| Estimates::of(self.numbers.run, it, Metric::Own, Across::Mean);
        self.samples.map(estimates)
    }
}
