//! Calls added up by path and by region.

mod durations;
mod futures;
mod paths;

pub(crate) use durations::{DurationCounter, Durations, Histogram, PERCENTILES};
pub(crate) use futures::futures;
pub use paths::Profile;
pub(crate) use paths::{depth_first, with_callers};
