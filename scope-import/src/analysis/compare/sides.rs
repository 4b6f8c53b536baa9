//! The runs that `diff` and `check` compare.

use scope_trace::table::Across;

use super::comparison::Comparison;
use super::measures::Measures;
use super::metric::Metric;
use crate::error::Result;
use crate::run::Run;

/// At least one run on each side, and what to compare them by.
pub(crate) struct Sides<'a> {
    pub base: &'a [Run],
    pub candidate: &'a [Run],
    pub metric: Metric,
    pub across: Across,
}

impl<'a> Sides<'a> {
    pub(crate) fn runs(&self) -> impl Iterator<Item = (&'static str, &'a Run)> {
        let base = self.base.iter().map(|run| ("base", run));
        base.chain(self.candidate.iter().map(|run| ("candidate", run)))
    }

    pub(crate) fn compare(&self) -> Result<Comparison<'a>> {
        let read = |(_, run)| Measures::read(run, self.metric, self.across);
        let measures = self.runs().map(read).collect::<Result<Vec<_>>>()?;
        let (base, candidate) = measures.split_at(self.base.len());
        Ok(Comparison::new(base, candidate, self.metric))
    }
}
