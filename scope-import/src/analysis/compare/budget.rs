//! How much slower a candidate may be.

use super::comparison::Difference;
use super::metric::Metric;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    /// A percentage.
    pub max_regression: f64,
    /// Growth up to this passes, whatever its percentage.
    pub floor: Option<Amount>,
    pub fail_on_new: bool,
    pub fail_on_gone: bool,
}

/// What became of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Ok,
    /// Over the percentage, but too small to matter.
    BelowFloor,
    /// Over the percentage, but repeated runs differ by as much.
    WithinSpread,
    /// Over the percentage, but by no more than the chance in the samples.
    WithinSamplingError,
    /// Its calls are not all there, so it is judged only as part of its callers.
    Throttled,
    New,
    Gone,
    Regression,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Amount {
    Nanoseconds(f64),
    Number(f64),
}

impl Budget {
    /// In the metric's unit.
    pub(crate) fn floor(&self) -> f64 {
        match self.floor {
            Some(Amount::Nanoseconds(floor) | Amount::Number(floor)) => floor,
            None => 0.0,
        }
    }

    /// Refuses a floor in another unit than the metric's.
    pub(crate) fn require_unit_of(&self, metric: Metric) -> Result<()> {
        match (self.floor, metric.counted_things()) {
            (Some(Amount::Nanoseconds(_)), Some(things)) => Err(Error::usage(format!(
                "with --metric {things}, --floor is a number of {things} and has no unit",
            ))),
            (Some(Amount::Number(floor)), None) if floor > 0.0 => Err(Error::usage(format!(
                "--floor {floor} needs a unit: ns, us, ms or s"
            ))),
            _ => Ok(()),
        }
    }

    pub(crate) fn judge(&self, row: &Difference) -> Verdict {
        let Some(base) = row.base else {
            return Verdict::New;
        };
        // Multiplying keeps growth of exactly the budget within it, and needs no case for a base of 0.
        let is_over = |change: f64| 100.0 * change > self.max_regression * base.median;
        match row.candidate {
            None => Verdict::Gone,
            _ if row.is_throttled => Verdict::Throttled,
            _ if !is_over(row.change()) => Verdict::Ok,
            _ if row.change() <= self.floor() => Verdict::BelowFloor,
            _ if !is_over(row.change() - row.sampling_error) => Verdict::WithinSamplingError,
            _ if row.is_within_spread() => Verdict::WithinSpread,
            _ => Verdict::Regression,
        }
    }

    pub(crate) fn fails(&self, row: &Difference) -> bool {
        match self.judge(row) {
            Verdict::Regression => true,
            Verdict::New => self.fail_on_new,
            Verdict::Gone => self.fail_on_gone,
            Verdict::Ok
            | Verdict::BelowFloor
            | Verdict::Throttled
            | Verdict::WithinSpread
            | Verdict::WithinSamplingError => false,
        }
    }
}
