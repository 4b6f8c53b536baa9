//! An instrumenting profiler for programs that mix Rust and Fortran.

#[doc(hidden)]
pub mod analysis;
mod os;
#[doc(hidden)]
pub mod trace;
