//! Copies of the binaries that a run used, so that a rebuild does not cost the run its names.
//!
//! They are in `scope-binaries/` beside the trace, one file for each build, which all the ranks
//! and runs in that directory share.

mod identity;
mod keep;
mod sweep;

pub use identity::{DIRECTORY, hex, is_unchanged, name};
pub use keep::keep;
