//! What the calls of a run come to, as numbers. Nothing here prints, or knows the command line.
//!
//! Whatever needs single calls is an [`Analysis`](pass::Analysis), and all of them share one pass.

pub(crate) mod compare;
pub(crate) mod counters;
pub(crate) mod examination;
pub(crate) mod findings;
pub(crate) mod hang;
pub(crate) mod idle;
pub(crate) mod links;
pub(crate) mod mpi;
pub(crate) mod numbers;
pub(crate) mod openmp;
pub(crate) mod pass;
pub(crate) mod profile;
pub(crate) mod samples;
pub(crate) mod scheduling;
pub(crate) mod sites;
pub(crate) mod steps;
pub(crate) mod timeline;
