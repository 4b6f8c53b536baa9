//! What can go wrong, and how the profiler speaks up when it has no caller to tell.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use scope_core::record::thread::unrecorded;
use scope_trace::os::say;

/// Why a session could not start or save.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # std::env::set_current_dir(&directory)?;
/// let _session = scope::init("first")?;
/// assert_eq!(scope::init("second").unwrap_err(), scope::Error::AlreadyActive);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A process has one session at a time.
    #[error("a profiling session is already active; finish it before starting another")]
    AlreadyActive,
    /// The session has been finished.
    #[error("the profiling session has already finished")]
    Finished,
    /// A setting is wrong. The text names it.
    #[error("{0}")]
    Settings(String),
    /// There was no memory for the work. The measurements are kept.
    #[error("not enough memory to save the profile")]
    OutOfMemory,
    /// A file or directory could not be written. The measurements are kept.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The kind of failure.
        kind: io::ErrorKind,
        /// What the system said.
        cause: String,
    },
}

impl Error {
    pub(crate) fn writing(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            kind => Self::Io {
                path: path.to_owned(),
                kind,
                cause: error.to_string(),
            },
        }
    }
}

/// The same sentence as `Display`, because this is what a `main` that returns it prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Prints a line on stderr. Unlike `eprintln!`, it does not panic when that fails.
pub fn warn(message: impl fmt::Display) {
    unrecorded(|| say(&format!("scope: {message}\n")));
}
