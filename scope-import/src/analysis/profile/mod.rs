//! Calls added up by path and by region.

mod counts;
mod durations;
mod futures;
mod linked;
mod paths;
mod spent;

pub(crate) use durations::{DurationCounter, Durations, Histogram, PERCENTILES};
pub(crate) use futures::futures;
pub(crate) use linked::Linked;
pub use paths::Profile;
pub(crate) use paths::{depth_first, with_callers};
pub(crate) use spent::Spent;
