//! Names, finds and removes what runs leave for `recover`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::notes;
use crate::output::with_suffix;

const JOURNAL: &str = "journal";
const UNSAVED: &str = "unsaved";

/// The journal of the trace at `stem`. The id keeps one run's from overwriting another's.
pub fn journal_directory(stem: &Path, recording_id: u64) -> PathBuf {
    with_suffix(stem, &format!(".{recording_id:016x}.{JOURNAL}"))
}

/// Where the state at exit goes when the trace at `stem` must not be replaced.
pub fn unsaved_directory(stem: &Path, recording_id: u64) -> PathBuf {
    journal_directory(stem, recording_id).with_extension(UNSAVED)
}

/// The journals and unsaved states in `directory`, by name.
pub fn find(directory: &Path) -> Vec<PathBuf> {
    let is_leftover = |path: &PathBuf| match path.extension() {
        Some(ending) if ending == JOURNAL => path.join(notes::FILE).is_file(),
        Some(ending) if ending == UNSAVED => saved_trace(path).is_some(),
        _ => false,
    };
    let mut found: Vec<PathBuf> = entries(directory).filter(is_leftover).collect();
    found.sort();
    found
}

fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(directory)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

pub(super) fn saved_trace(directory: &Path) -> Option<PathBuf> {
    entries(directory).find(|path| path.extension().is_some_and(|ending| ending == "spt"))
}

/// Deletes one. The file that makes it one goes first, so no one takes the rest for whole.
pub fn remove(directory: &Path) -> io::Result<()> {
    fs::remove_file(saved_trace(directory).unwrap_or_else(|| directory.join(notes::FILE)))?;
    fs::remove_dir_all(directory)
}
