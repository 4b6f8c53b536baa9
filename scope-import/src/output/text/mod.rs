//! Tables and sentences for a terminal.

mod columns;
pub(crate) mod compare;
mod findings;
mod flat;
pub(crate) mod hang;
mod heading;
pub(crate) mod inspect;
mod mpi;
mod openmp;
mod quotes;
mod samples;
mod steps;
mod threads;
mod throttled;
mod tree;
pub(crate) mod unfinished;
