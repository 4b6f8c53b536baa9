//! Calls added up by path and by region, and the rows that a table makes of them.

mod durations;
mod futures;
pub(crate) mod groups;
mod paths;
mod view;

pub(crate) use durations::{DurationCounter, Durations, Histogram, PERCENTILES};
pub(crate) use futures::futures;
pub use paths::Profile;
pub(crate) use paths::{depth_first, kept_paths, sums};
pub(crate) use view::View;
