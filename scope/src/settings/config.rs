//! The settings, as the code chooses them.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::frame_options::FrameOptions;
use super::instrument::Instrument;

/// Low enough to cost under 1% in a virtual machine, where a sample can take 30 µs. A prime, so
/// that it keeps in step with no loop that is timed in round numbers.
const DEFAULT_SAMPLE_RATE: u32 = 241;
/// A sample takes over 10 µs, so at more than this a thread would do little else.
pub(super) const SAMPLE_RATES: RangeInclusive<u32> = 1..=10_000;

/// For a session whose code names none.
pub(crate) const DEFAULT_PREFIX: &str = "profile";

/// The settings of a session.
///
/// When it starts, the file that `SCOPE_CONFIG` names overrides them, and the environment
/// overrides both. Each method has a key of the same name.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # std::env::set_current_dir(&directory)?;
/// let session = scope::Config::new("traces/profile")
///     .sample(true) // finds the slow lines
///     .journal(true) // survives a kill
///     .start()?;
/// // the work to time
/// session.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Config {
    pub(crate) enabled: bool,
    pub(crate) starts_at_load: bool,
    pub(crate) output: PathBuf,
    pub(crate) rank: Option<u32>,
    pub(crate) journal: bool,
    pub(crate) journal_dir: Option<PathBuf>,
    pub(crate) summary: bool,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) signals: bool,
    pub(crate) sample: bool,
    pub(crate) sample_rate: u32,
    pub(crate) openmp: bool,
    pub(crate) counters: Vec<String>,
    pub(crate) counter_regions: Vec<String>,
    pub(crate) instrument: Instrument,
    pub(crate) profiling: FrameOptions,
}

impl Config {
    /// Settings that write `<prefix>_rank<NNNNN>.spt`.
    pub fn new(prefix: impl Into<PathBuf>) -> Self {
        Self {
            enabled: true,
            starts_at_load: false,
            output: prefix.into(),
            rank: None,
            journal: false,
            journal_dir: None,
            summary: false,
            memory_limit: None,
            signals: false,
            sample: false,
            sample_rate: DEFAULT_SAMPLE_RATE,
            openmp: false,
            counters: Vec::new(),
            counter_regions: Vec::new(),
            instrument: Instrument::default(),
            profiling: FrameOptions::default(),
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

    /// Samples the stack of every thread, to find the slow lines inside and outside the regions.
    pub fn sample(self, sample: bool) -> Self {
        Self { sample, ..self }
    }

    /// Turns sampling on, at this many samples in each second of a thread's CPU time. The default
    /// is 241. A session does not start with fewer than 1, or more than 10,000.
    pub fn sample_rate(mut self, per_second: u32) -> Self {
        self.sample_rate = per_second;
        self.sample(true)
    }

    /// Records OpenMP's parallel regions, tasks and barrier waits, and links the workers to them.
    /// The hooks are in `scope-fortran`, which the program must link.
    pub fn openmp(self, openmp: bool) -> Self {
        Self { openmp, ..self }
    }

    /// Reads these events at each call, such as `cpu-time`, `page-faults` or `instructions`. The
    /// names are those of `perf list`. One that the machine lacks draws a warning, and is left out.
    pub fn counters(mut self, events: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.counters = events.into_iter().map(Into::into).collect();
        self
    }

    /// Reads the [counters](Self::counters) only for these regions. `*` stands for any text.
    pub fn counter_regions(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.counter_regions = names.into_iter().map(Into::into).collect();
        self
    }

    /// With `false`, records every call of an instrumented procedure, however many and short.
    pub fn instrument_throttle(mut self, throttle: bool) -> Self {
        self.instrument.throttle = throttle;
        self
    }

    /// Times only the instrumented procedures of these names, such as `sweep` or `solver::*`, and
    /// those in [`instrument_include_files`](Self::instrument_include_files).
    pub fn instrument_include(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.instrument.include = names.into_iter().map(Into::into).collect();
        self
    }

    /// Leaves the time of the instrumented procedures of these names to their callers.
    pub fn instrument_exclude(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.instrument.exclude = names.into_iter().map(Into::into).collect();
        self
    }

    /// Times only the instrumented procedures in these files, such as `solver.f90` or `physics/*`,
    /// and those in [`instrument_include`](Self::instrument_include).
    pub fn instrument_include_files(
        mut self,
        files: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.instrument.include_files = files.into_iter().map(Into::into).collect();
        self
    }

    /// Leaves the time of the instrumented procedures in these files to their callers.
    pub fn instrument_exclude_files(
        mut self,
        files: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.instrument.exclude_files = files.into_iter().map(Into::into).collect();
        self
    }

    /// Sets up the frame export and the timer table.
    pub fn profiling(self, profiling: FrameOptions) -> Self {
        Self { profiling, ..self }
    }
}
