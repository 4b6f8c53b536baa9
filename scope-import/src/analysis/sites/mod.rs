//! The time, the waits and the bytes of MPI calls, by the line that makes them.

mod count;
mod origin;
mod rows;
mod samples;

pub(crate) use count::SiteCounter;
pub(crate) use origin::Origin;
pub(crate) use rows::{Site, sites};
pub(crate) use samples::lines_outside;
