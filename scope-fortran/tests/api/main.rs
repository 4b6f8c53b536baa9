//! The Fortran, C and C++ interfaces, through programs built by real compilers.

mod additions;
mod c;
mod conformance;
mod endings;
mod family;
mod frames;
mod hardship;
mod host;
mod instrument;
#[cfg(target_arch = "x86_64")]
mod interrupted;
mod leaks;
mod macros;
#[cfg(target_os = "linux")]
mod openmp;
mod parents;
mod program;
mod saved;
mod undisturbed;
