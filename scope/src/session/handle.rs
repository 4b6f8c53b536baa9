//! The session as a Rust application holds it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use scope_core::Region;
use scope_trace::Ended;

use super::owner::Owner;
use super::start::{Started, start};
use super::state::State;
use crate::error::{Error, warn};
use crate::settings::Config;

/// Starts a session that writes `<prefix>_rank<NNNNN>.spt`.
///
/// Short for `Config::new(prefix).start()`.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # std::env::set_current_dir(&directory)?;
/// let session = scope::init("traces/profile")?;
/// {
///     scope::region!("solve");
/// }
/// session.finish()?;
/// assert!(std::fs::exists("traces/profile_rank00000.spt")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If a session is active, a setting is wrong, or the directory cannot be created or written.
pub fn init(prefix: impl AsRef<Path>) -> Result<Session, Error> {
    Config::new(prefix.as_ref()).start()
}

impl Config {
    /// Starts the session, with the file that `SCOPE_CONFIG` names and the environment laid over
    /// these settings.
    ///
    /// # Errors
    ///
    /// If a session is active, a setting is wrong, or the directory cannot be created or written.
    pub fn start(self) -> Result<Session, Error> {
        Ok(match start(self, Owner::Rust)? {
            Started::New(state) => Session { state: Some(state) },
            Started::Joined | Started::Disabled => Session { state: None },
        })
    }
}

/// While it lives, annotations on every thread record. Dropping it finishes it.
///
/// With recording switched off, each method succeeds and does nothing.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # std::env::set_current_dir(&directory)?;
/// # fn step() {}
/// let session = scope::init("profile")?;
/// step();
/// session.reset()?; // that was the warm-up
/// for _ in 0..10 {
///     step();
///     session.flush()?; // the files can be read while the run goes on
/// }
/// session.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "the session finishes when it is dropped; bind it, as in `let session = ...`"]
pub struct Session {
    pub(crate) state: Option<Arc<State>>,
}

impl Session {
    /// Saves every call that has completed, replacing the last snapshot. Threads go on recording.
    ///
    /// # Errors
    ///
    /// If the files cannot be written, or the session has finished. Nothing is lost.
    pub fn flush(&self) -> Result<(), Error> {
        self.state.as_deref().map_or(Ok(()), State::flush)
    }

    /// Discards the calls and frames that have completed, after a warm-up say. Open ones go on.
    ///
    /// # Errors
    ///
    /// If the session has finished, or its journal cannot be read.
    pub fn reset(&self) -> Result<(), Error> {
        self.state.as_deref().map_or(Ok(()), State::reset)
    }

    /// The completed calls of `region`, on all threads. They can still be read after the finish.
    #[must_use]
    pub fn stats(&self, region: Region) -> Stats {
        let stats = self
            .state
            .as_ref()
            .map(|state| state.stats(region).0)
            .unwrap_or_default();
        let duration = |ns: i64| Duration::from_nanos(ns.unsigned_abs());
        Stats {
            calls: stats.calls,
            total: duration(stats.total_ns),
            min: duration(stats.min_ns),
            max: duration(stats.max_ns),
        }
    }

    /// Saves the trace and stops recording. Doing so again does nothing.
    ///
    /// # Errors
    ///
    /// If the files cannot be written. The session then goes on, and can be finished later.
    pub fn finish(&self) -> Result<(), Error> {
        self.state
            .as_deref()
            .map_or(Ok(()), |state| state.finish().map(drop))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let how = match std::thread::panicking() {
            true => Ended::Exit,
            false => Ended::Finished,
        };
        if let Some(state) = &self.state
            && let Err(error) = state.finish_as(how)
        {
            warn(error);
            state.stop(how);
        }
    }
}

/// The completed calls of one region, nested calls included. With none, every field is zero.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # std::env::set_current_dir(&directory)?;
/// let session = scope::init("profile")?;
/// let sweep = scope::Region::new("sweep");
/// for _ in 0..3 {
///     let _guard = sweep.enter();
/// }
/// let stats = session.stats(sweep);
/// assert_eq!(stats.calls, 3);
/// println!("the slowest took {:?}", stats.max);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many there are.
    pub calls: u64,
    /// The sum of their durations.
    pub total: Duration,
    /// The shortest.
    pub min: Duration,
    /// The longest.
    pub max: Duration,
}
