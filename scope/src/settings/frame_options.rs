//! The `profiling` block, which governs the frame export and the printed table.

use std::path::PathBuf;

use scope_trace::json::{Table, Value};
use scope_trace::steps::TableOptions;

/// Which files the frame export is written to.
///
/// ```
/// use scope::{ExportFormat, FrameOptions};
///
/// let frames = FrameOptions::new().enabled(true).format(ExportFormat::Both);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExportFormat {
    /// `<output>.json`.
    #[default]
    Json,
    /// `<output>.h5`. Needs the feature `hdf5`.
    Hdf5,
    /// Both files.
    Both,
}

/// What becomes of the frames when a session finishes. It has no effect on the trace.
///
/// In a settings file these are the keys under `profiling`. With the feature `serde`, it can be a
/// field of the application's own configuration.
///
/// ```
/// use scope::{Config, FrameOptions};
///
/// let frames = FrameOptions::new()
///     .enabled(true)
///     .output("results/steps")
///     .export_metadata("cells", 4096);
/// let config = Config::new("traces/profile").profiling(frames);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct FrameOptions {
    /// Left unsaid, it stops the export alone: `print_report = true` works by itself.
    pub(crate) enabled: Option<bool>,
    pub(crate) format: ExportFormat,
    pub(crate) output: PathBuf,
    pub(crate) memory_samples: bool,
    pub(crate) print_report: bool,
    pub(crate) regions: Vec<String>,
    pub(crate) default_regions: bool,
    pub(crate) scalars: Option<Vec<String>>,
    pub(crate) run_id: String,
    pub(crate) export_metadata: Table,
    pub(crate) gather: bool,
    pub(crate) barrier: bool,
    pub(crate) table: TableOptions,
    /// What was odd about the settings. It waits for the session, where only rank 0 prints it.
    pub(crate) notices: Vec<String>,
}

/// Another name for [`FrameOptions`], after its block in a settings file.
pub type Profiling = FrameOptions;

impl Default for FrameOptions {
    fn default() -> Self {
        Self {
            enabled: None,
            format: ExportFormat::default(),
            output: "openpfc_profile".into(),
            memory_samples: false,
            print_report: false,
            regions: Vec::new(),
            default_regions: true,
            scalars: None,
            run_id: String::new(),
            export_metadata: Table::new(),
            gather: true,
            barrier: false,
            table: TableOptions::default(),
            notices: Vec::new(),
        }
    }
}

impl FrameOptions {
    /// Exports nothing and prints nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// `true` writes the export at finish. `false` turns the whole block off.
    pub fn enabled(mut self, enabled: bool) -> Self {
        self.enabled = Some(enabled);
        self
    }

    /// JSON by default.
    pub fn format(mut self, format: ExportFormat) -> Self {
        self.format = format;
        self
    }

    /// The export's path without its ending; `openpfc_profile` by default.
    pub fn output(mut self, stem: impl Into<PathBuf>) -> Self {
        self.output = stem.into();
        self
    }

    /// Samples the resident memory as each frame ends, and keeps the heap figures.
    pub fn memory_samples(mut self, on: bool) -> Self {
        self.memory_samples = on;
        self
    }

    /// Prints the timer table at finish.
    pub fn print_report(mut self, on: bool) -> Self {
        self.print_report = on;
        self
    }

    /// Paths to export even if they never run.
    pub fn regions(mut self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.regions = paths.into_iter().map(Into::into).collect();
        self
    }

    /// Whether `communication`, `fft` and `gradient` are always exported, as they are by default.
    pub fn default_regions(mut self, on: bool) -> Self {
        self.default_regions = on;
        self
    }

    /// Exports exactly these scalars, in place of the default six and all that are set.
    pub fn scalars(mut self, names: &[&str]) -> Self {
        self.scalars = Some(names.iter().map(|&name| name.into()).collect());
        self
    }

    /// Selects schema 3. By default it is `SLURM_JOB_ID` or `OPENPFC_PROFILING_RUN_ID`.
    pub fn run_id(mut self, id: impl Into<String>) -> Self {
        self.run_id = id.into();
        self
    }

    /// Adds a string, a number or a `bool` to the metadata of schema 3.
    pub fn export_metadata(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.export_metadata.insert(key.into(), value.into());
        self
    }

    /// With `scope-mpi`, whether rank 0 exports and prints for all ranks, as it does by default.
    pub fn gather(mut self, on: bool) -> Self {
        self.gather = on;
        self
    }

    /// With `scope-mpi`, puts a barrier at both ends of each frame.
    pub fn barrier(mut self, on: bool) -> Self {
        self.barrier = on;
        self
    }

    /// How the timer table looks.
    pub fn table(mut self, options: TableOptions) -> Self {
        self.table = options;
        self
    }

    pub(crate) fn exports(&self) -> bool {
        self.enabled == Some(true)
    }

    pub(crate) fn prints(&self) -> bool {
        self.allows(self.print_report)
    }

    /// Whether one of the block's switches takes effect.
    pub(crate) fn allows(&self, switch: bool) -> bool {
        switch && self.enabled != Some(false)
    }
}
