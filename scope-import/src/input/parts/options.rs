//! What a user can choose about reading.

use std::path::PathBuf;

pub(crate) const SALVAGE_HINT: &str = "--salvage reads all that is whole";

/// How to open a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Keep what is whole of a damaged trace, instead of refusing it.
    pub salvage: bool,
    /// A profile whose ranks the inputs are to be joined with.
    pub merge: Option<PathBuf>,
    /// Read the journals in a directory, instead of pointing to `recover`.
    pub read_journals: bool,
}
