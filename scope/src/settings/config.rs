//! The settings, as the code chooses them.

use std::path::PathBuf;

use super::profiling::Profiling;

/// The settings of a session.
///
/// When it starts, the file that `SCOPE_CONFIG` names overrides them, and the environment
/// overrides both. Each method has a key of the same name.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Config {
    pub(crate) enabled: bool,
    pub(crate) output: PathBuf,
    pub(crate) rank: Option<u32>,
    pub(crate) journal: bool,
    pub(crate) journal_dir: Option<PathBuf>,
    pub(crate) summary: bool,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) signals: bool,
    pub(crate) profiling: Profiling,
}

impl Config {
    /// Settings that write `<prefix>_rank<NNNNN>.spt`.
    pub fn new(prefix: impl Into<PathBuf>) -> Self {
        Self {
            enabled: true,
            output: prefix.into(),
            rank: None,
            journal: false,
            journal_dir: None,
            summary: false,
            memory_limit: None,
            signals: false,
            profiling: Profiling::default(),
        }
    }

    /// With `false`, the session records nothing and writes nothing.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Names the files by this rank, instead of the launcher's.
    pub fn rank(mut self, rank: u32) -> Self {
        self.rank = Some(rank);
        self
    }

    /// Keeps the log in files, so that a killed run can be recovered.
    pub fn journal(self, journal: bool) -> Self {
        Self { journal, ..self }
    }

    /// Turns the journal on, and keeps it in this directory instead of beside the trace.
    pub fn journal_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.journal_dir = Some(directory.into());
        self.journal(true)
    }

    /// Keeps the sums and not the single calls.
    pub fn summary(self, summary: bool) -> Self {
        Self { summary, ..self }
    }

    /// Once the calls take this much memory, drops further ones and counts them.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Saves a snapshot on `SIGTERM`, `SIGINT` and `SIGUSR1`.
    pub fn signals(self, signals: bool) -> Self {
        Self { signals, ..self }
    }

    /// Sets up the frame export and the timer table.
    pub fn profiling(self, profiling: Profiling) -> Self {
        Self { profiling, ..self }
    }
}
