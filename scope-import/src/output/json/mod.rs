//! What `--json` prints. Keys may be added, but none changes its meaning.

pub(crate) mod compare;
pub(crate) mod counters;
pub(crate) mod figures;
pub(crate) mod inspect;
mod mpi;
pub(crate) mod open;
mod openmp;
mod samples;
mod sections;
pub(crate) mod usage;
