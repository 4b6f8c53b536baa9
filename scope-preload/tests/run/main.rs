//! `scope run` and `SCOPE_START`, on real programs.
#![cfg(target_os = "linux")]

mod endings;
mod installation;
mod languages;
mod openmp;
mod place;
mod processes;
mod signals;
mod start;
