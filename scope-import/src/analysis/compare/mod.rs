//! What changed between runs, for `diff`, `check` and the report.

mod budget;
mod comparison;
mod counts;
mod doubts;
mod functions;
mod measures;
mod metric;
mod scaling;
mod sides;
pub(crate) mod soundness;

pub(crate) use budget::{Amount, Budget, Verdict};
pub(crate) use comparison::{Comparison, Difference, Values};
pub(crate) use measures::Measures;
pub(crate) use metric::Metric;
pub(crate) use scaling::{Scaling, scaling, scaling_unit, threads_per_rank};
pub(crate) use sides::{By, Sides};
