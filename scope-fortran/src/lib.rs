//! Lets Fortran, C and C++ record into the same trace as Rust.
//!
//! The crate has no Rust API. It holds `module scope_profiler` and the functions of `scope.h`. A
//! Rust host names it once, so that they are linked:
//!
//! ```
//! use scope_fortran as _;
//! ```
//!
//! and compiles its kernels with `scope-fortran-build`. A program with no Rust of its own links
//! `libscope_fortran.a`.

mod abi;
mod calls;
mod epoch;
mod handles;
mod named;
mod names;
mod overflow;
mod reentry;
mod session;
mod site;
mod slot;
mod status;
mod text;
mod thread;
