//! Draws what the analyses computed: one folder for each kind of result.

mod caveats;
pub(crate) mod exports;
mod hang;
pub(crate) mod hdf5;
pub(crate) mod json;
mod mpi;
mod narrowing;
mod openmp;
pub(crate) mod plots;
pub(crate) mod report;
pub(crate) mod sink;
pub(crate) mod sources;
pub(crate) mod text;
mod usage;
