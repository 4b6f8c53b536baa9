//! Explains how well a run kept its OpenMP threads at work.
//!
//! The profile's [`sums`] give each thread's work, and so the serial share and the efficiencies.
//! They cannot show a load that is uneven at every step, but falls on another thread each time.
//! For that, [`executions`] reads a rank's threads side by side, which the one pass does not.

mod executions;
mod explain;
mod model;
mod names;
mod side_by_side;
mod sums;

pub(crate) use explain::explain;
pub(crate) use model::*;
