//! A recording kept in files, so that it outlives its process.
//!
//! A journal is a directory, `<prefix>_rank<NNNNN>.<recording id>.journal`:
//!
//! | File | Contents |
//! |---|---|
//! | `notes` | all that is not an event: see `notes` |
//! | `thread<N>` | the chunks of one log: see `thread_file` |
//! | `tail<N>` | where they are not mapped, those that were in memory at the last flush |
//!
//! A directory that ends in `.unsaved` instead holds an ordinary trace, which a program that
//! had flushed before saved as it exited.

mod leftover;
mod notes;
mod spool;
pub(super) mod tail;
mod thread_file;

use std::path::{Path, PathBuf};

pub use leftover::{Journal, OpenRegions, find};
pub(super) use notes::Note;
pub(crate) use spool::Spool;
pub(super) use thread_file::{Segment, ThreadFile};

use crate::trace::output::with_suffix;

const JOURNAL: &str = "journal";
const UNSAVED: &str = "unsaved";

/// The id keeps one run's leftovers from overwriting another's.
fn directory(stem: &Path, recording_id: u64, ending: &str) -> PathBuf {
    with_suffix(stem, &format!(".{recording_id:016x}.{ending}"))
}

/// Where the state at exit goes when the trace at `stem` must not be replaced.
pub(crate) fn unsaved_directory(stem: &Path, recording_id: u64) -> PathBuf {
    directory(stem, recording_id, UNSAVED)
}
