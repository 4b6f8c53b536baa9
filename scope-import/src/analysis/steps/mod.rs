//! Time steps: each region's time in each, and what made the slowest slow.

mod collect;
mod series;
mod slowest;

use scope_trace::steps::Steps;

pub(crate) use collect::{StepCollector, collect};
pub(crate) use series::{Series, SlowStep};

use crate::error::Result;
use crate::run::Run;

/// Combines the ranks' steps into one value for each.
pub(crate) fn series(run: &Run, steps: &Steps) -> Result<Series> {
    let survey = series::Survey::of(steps)?;
    let mut series = survey.fill(run)?;
    series.slowest = slowest::find(run, &survey, &series)?;
    Ok(series)
}
