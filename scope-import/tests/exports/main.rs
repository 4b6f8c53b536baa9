//! `export`, `diff` and `check`, through the command line.

mod check;
mod consumers;
mod diff;
mod flamegraph;
mod formats;
mod runs;
#[allow(dead_code)]
#[path = "../import/support.rs"]
mod support;
