//! What a session is asked to do.

use std::path::PathBuf;

use crate::Error;

pub(crate) mod api {
    pub use super::Config;
}

/// The settings of a session.
#[derive(Clone, Debug)]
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
        }
    }

    /// Names the files by this rank, instead of the launcher's.
    pub fn rank(self, rank: u32) -> Self {
        Self {
            rank: Some(rank),
            ..self
        }
    }

    /// Keeps the log in files, so that a killed run can be recovered.
    pub fn journal(self, journal: bool) -> Self {
        Self { journal, ..self }
    }

    /// Keeps the sums and not the single calls.
    pub fn summary(self, summary: bool) -> Self {
        Self { summary, ..self }
    }

    /// Lays the environment over these settings.
    pub(crate) fn resolve(mut self) -> Result<Self, Error> {
        self.enabled &= std::env::var_os("SCOPE_ENABLED").is_none_or(|value| value != "0");
        self.journal |= std::env::var_os("SCOPE_JOURNAL").is_some_and(|value| value == "1");
        self.output = std::env::var_os("SCOPE_OUTPUT").map_or(self.output, PathBuf::from);
        Ok(self)
    }
}
