//! The runs that `diff` and `check` compare.

use scope_trace::table::Across;

use super::comparison::Comparison;
use super::doubts::doubts;
use super::functions::{self, Estimates};
use super::measures::Measures;
use super::metric::Metric;
use crate::analysis::samples::SampleCounter;
use crate::error::{Error, Result};
use crate::run::Run;

/// At least one run on each side, and what to compare them by.
pub(crate) struct Sides<'a> {
    pub base: &'a [Run],
    pub candidate: &'a [Run],
    pub metric: Metric,
    pub across: Across,
    /// Both, where the runs have both, unless one is chosen.
    pub by: Option<By>,
}

/// What the rows of a comparison are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum By {
    Region,
    Function,
}

impl<'a> Sides<'a> {
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&'static str, &'a Run)> {
        let base = self.base.iter().map(|run| ("base", run));
        base.chain(self.candidate.iter().map(|run| ("candidate", run)))
    }

    /// Whether every run has the samples, and the metric is one that they can give.
    pub(super) fn has_functions(&self) -> bool {
        self.by != Some(By::Region)
            && matches!(
                self.metric,
                Metric::Own | Metric::Total | Metric::ThreadTime
            )
            && self.runs().all(|(_, run)| run.is_sampled())
    }

    fn has_regions(&self) -> bool {
        let has_calls = || self.runs().any(|(_, run)| run.call_count() > 0);
        self.by != Some(By::Function) && (has_calls() || !self.has_functions())
    }

    pub(crate) fn compare(&self) -> Result<Comparison<'a>> {
        if self.by == Some(By::Function) && !self.has_functions() {
            (self.runs()).try_for_each(|(_, run)| run.require_samples("--by function"))?;
            return Err(Error::usage(
                "samples give only a function's own or total time; choose that as the --metric",
            ));
        }
        let (mut measures, mut estimates) = (Vec::new(), Vec::new());
        let has_functions = self.has_functions();
        for (_, run) in self.runs() {
            let counter = SampleCounter::new(run).filter(|_| has_functions);
            let (of_regions, profile) = Measures::read(run, self.metric, self.across, &counter)?;
            measures.push(of_regions);
            if let Some(counter) = counter {
                let samples = counter.into_samples(&profile)?;
                estimates.push(Estimates::of(run, &samples, self.metric, self.across));
            }
        }
        let mut comparison = self.judge(&measures, &estimates);
        let has_regions = !comparison.regions.is_empty() || comparison.overall.is_some();
        let shows_wall_time = has_regions && self.metric.is_wall_time();
        comparison.doubts = doubts(self.runs(), shows_wall_time, &comparison);
        Ok(comparison)
    }

    /// Both have an entry for each run, but `estimates` is empty unless functions are compared.
    pub(super) fn judge(
        &self,
        measures: &[Measures<'a>],
        estimates: &[Estimates<'a>],
    ) -> Comparison<'a> {
        let mut comparison = Comparison::default();
        if self.has_regions() {
            let (base, candidate) = measures.split_at(self.base.len());
            comparison = Comparison::new(base, candidate, self.metric);
        }
        if !estimates.is_empty() {
            let (base, candidate) = estimates.split_at(self.base.len());
            comparison.functions = functions::compare(base, candidate);
        }
        comparison
    }
}
