//! What changed between runs, for `diff`, `check` and the report.

mod budget;
mod comparison;
mod counts;
mod doubts;
mod functions;
mod lines;
mod measures;
mod metric;
mod paths;
mod reading;
mod scaling;
mod sides;
pub(crate) mod soundness;

pub(crate) use budget::{Amount, Budget, Verdict};
pub(crate) use comparison::{Comparison, Difference, Values};
pub(crate) use lines::{LineDifference, line_differences};
pub(crate) use metric::Metric;
pub(crate) use paths::Paths;
pub(crate) use reading::Reading;
pub(crate) use scaling::{Scaling, Shape, Study, scaling, scaling_unit};
pub(crate) use sides::{By, Sides};
