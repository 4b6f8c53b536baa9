//! How much slower a candidate may be.

use super::{Metric, Row};
use crate::error::{Error, Result};

#[derive(Clone, Debug, clap::Args)]
pub(super) struct Budget {
    /// By how much a region may grow
    #[arg(long, value_name = "PERCENT", value_parser = percentage, allow_negative_numbers = true)]
    pub max_regression: f64,
    /// Let growth up to this pass, whatever its percentage: a time such as 5ms, or a number of calls
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    floor: Option<Amount>,
    /// Fail if the candidate has a region that the base lacks
    #[arg(long)]
    fail_on_new: bool,
    /// Fail if the candidate lacks a region that the base has
    #[arg(long)]
    fail_on_gone: bool,
}

/// What became of one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Verdict {
    Ok,
    /// Over the percentage, but too small to matter.
    BelowFloor,
    /// Over the percentage, but repeated runs differ by as much.
    WithinSpread,
    New,
    Gone,
    Regression,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    Nanoseconds(f64),
    Number(f64),
}

impl Budget {
    /// In the metric's unit.
    pub(super) fn floor(&self) -> f64 {
        match self.floor {
            Some(Amount::Nanoseconds(floor) | Amount::Number(floor)) => floor,
            None => 0.0,
        }
    }

    /// Refuses a floor in another unit than the metric's.
    pub(super) fn require_unit_of(&self, metric: Metric) -> Result<()> {
        match (self.floor, metric == Metric::Calls) {
            (Some(Amount::Nanoseconds(_)), true) => Err(Error::usage(
                "with --metric calls, --floor is a number of calls and has no unit",
            )),
            (Some(Amount::Number(floor)), false) if floor > 0.0 => Err(Error::usage(format!(
                "--floor {floor} needs a unit: ns, us, ms or s"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn judge(&self, row: &Row) -> Verdict {
        let Some(base) = row.base else {
            return Verdict::New;
        };
        // Multiplying keeps growth of exactly the budget within it, and needs no case for a base of 0.
        let is_over = 100.0 * row.change() > self.max_regression * base.median;
        match row.candidate {
            None => Verdict::Gone,
            _ if !is_over => Verdict::Ok,
            _ if row.change() <= self.floor() => Verdict::BelowFloor,
            _ if row.is_within_spread() => Verdict::WithinSpread,
            _ => Verdict::Regression,
        }
    }

    pub(super) fn fails(&self, row: &Row) -> bool {
        match self.judge(row) {
            Verdict::Regression => true,
            Verdict::New => self.fail_on_new,
            Verdict::Gone => self.fail_on_gone,
            Verdict::Ok | Verdict::BelowFloor | Verdict::WithinSpread => false,
        }
    }
}

/// No comparison with NaN or infinity could ever fail, so neither is a number here.
fn number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some(number)
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    number(text.strip_suffix('%').unwrap_or(text)).ok_or("expected a percentage of 0 or more")
}

fn amount(text: &str) -> Result<Amount, &'static str> {
    const UNITS: [(&str, f64); 5] = [
        ("ns", 1.0),
        ("us", 1e3),
        ("µs", 1e3),
        ("ms", 1e6),
        ("s", 1e9),
    ];
    let time = |&(unit, ns): &(&str, f64)| Some(number(text.strip_suffix(unit)?)? * ns);
    let time = UNITS.iter().find_map(time).map(Amount::Nanoseconds);
    time.or_else(|| number(text).map(Amount::Number))
        .ok_or("expected a time such as 250us, 5ms or 1.5s, or a number of calls")
}
