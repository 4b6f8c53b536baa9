//! Explains a run's MPI traffic and waits.
//!
//! The two sides of a message lie in different files, and a run can have more of either than fit
//! in memory or can be open at once. So [`events`] reads each rank once and sorts what it finds on
//! disk, and [`matching`] then meets the sides in order.

mod events;
mod explain;
mod matching;
mod model;
mod names;
mod sorter;
mod time;
mod waits;

pub(crate) use events::MessageReader;
pub(crate) use explain::{explain, transfers};
pub(crate) use model::*;
pub(crate) use names::is_mpi;
