//! What `--json` prints. Keys may be added, but none changes its meaning.

pub(crate) mod compare;
pub(crate) mod counters;
pub(crate) mod figures;
mod hang;
pub(crate) mod inspect;
mod mpi;
pub(crate) mod open;
mod openmp;
mod samples;
mod sections;
mod sites;
pub(crate) mod usage;
