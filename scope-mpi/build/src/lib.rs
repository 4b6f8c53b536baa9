//! Probes the MPI behind `MPICC` and `MPIFC`, and builds the wrappers of `routines.txt` for it.
//!
//! The build script of `scope-mpi` links them into a Rust program. The command `scope-build-mpi`
//! links them with a ready-made recorder into `libscope_mpi.so`, and needs no Rust. Those two are
//! this library's only users, and its interface may change with any release.
#![doc(hidden)]

mod bindings;
mod c;
mod compiler;
mod f08;
mod fortran;
mod library;
mod mpi;
mod table;
mod types;
mod wrappers;

pub use compiler::{Compiler, Result};
pub use library::Ingredients;
pub use table::routine_names;
pub use wrappers::{VARIABLES, Wrappers};
