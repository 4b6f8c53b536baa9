//! Records the MPI calls of a Rust program and of its C and Fortran code, in every binding.
//!
//! Linking the crate is all it takes:
//!
//! ```
//! use scope_mpi as _;
//! ```
//!
//! The wrappers are built for the MPI whose compilers `MPICC` and `MPIFC` name; the defaults are
//! `mpicc` and `mpif90`. The crate also links that MPI.
//!
//! | Feature | Adds |
//! |---|---|
//! | `fortran`, on by default | scope's C interface and Fortran module, from `scope-fortran` |
//! | `hdf5` | the gathered frame export as HDF5 |

mod barrier;
mod callers;
mod clocks;
mod entry;
mod roll_call;
mod session;
mod shared;
mod team;
mod timing;
mod tracker;

#[cfg(feature = "fortran")]
use scope_fortran as _;

/// Which MPI the wrappers were built for, which bindings they cover, and why not the others.
///
/// ```
/// print!("{}", scope_mpi::build_summary());
/// ```
#[must_use]
pub fn build_summary() -> &'static str {
    include_str!(concat!(env!("OUT_DIR"), "/scope-mpi.txt"))
}
