//! The Fortran, C and C++ interfaces, through programs built by real compilers.

mod additions;
mod c;
mod conformance;
mod family;
mod frames;
mod hardship;
mod host;
mod macros;
mod program;
mod saved;
