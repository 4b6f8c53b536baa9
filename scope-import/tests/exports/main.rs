//! `export`, `diff` and `check`, through the command line.

mod check;
mod consumers;
mod diff;
mod flamegraph;
mod formats;
#[path = "../report/node.rs"]
mod node;
mod runs;
#[allow(dead_code)]
#[path = "../import/support.rs"]
mod support;
