//! A journal's sign of life: an empty file `alive.<time>`, which its process keeps renaming.
//!
//! It says how long a thread had been waiting when it was killed. A rename takes no descriptor and
//! no disk space, and a name outlasts a copy of the directory, which a file's date does not.

use std::fs;
use std::path::{Path, PathBuf};

const PREFIX: &str = "alive.";

/// The file that says that the process lived at `time`, on the clock of its trace.
pub fn path(directory: &Path, time: i64) -> PathBuf {
    directory.join(format!("{PREFIX}{time}"))
}

/// The latest time that a journal has a sign of life for.
pub(super) fn latest(directory: &Path) -> Option<i64> {
    let time = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_str()?
            .strip_prefix(PREFIX)?
            .parse()
            .ok()
    };
    fs::read_dir(directory)
        .ok()?
        .flatten()
        .filter_map(time)
        .max()
}
