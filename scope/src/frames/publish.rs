//! Writes the export and prints the table, when the settings or the application ask.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::{env, fs, process};

use super::export::json;
use super::part::{Part, join};
use super::steps::Steps;
use super::table::{Coverage, render};
use super::{gather, open};
use crate::clock::now_ns;
use crate::error::warn;
use crate::record::{Ledger, Snapshot, Unpoisoned, thread};
use crate::session::state::State;
use crate::session::{current, launcher_rank};
use crate::settings::{ExportFormat, Profiling, TableOptions};
use crate::trace::output::{Draft, directory_of, stem, with_suffix};
use crate::{Config, Error, Session};

const NO_HDF5: &str = "profiling.format asks for HDF5, but scope was built without its feature \
    `hdf5`; `scope-import export frames-hdf5` makes the file from the trace";

/// The process that started the first session. Any other is the child of a fork.
static FIRST_PID: OnceLock<u32> = OnceLock::new();

/// A session starts, or is taken over.
pub(crate) fn on_start(config: &Config, ledger: &mut Ledger) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    FIRST_PID.get_or_init(process::id);
    let settings = &config.profiling;
    open::configure(settings, ledger);

    // A lone process may call itself any rank, and has nobody to speak for it.
    if launcher_rank().unwrap_or(0) == 0 {
        let lacks_hdf5 = settings.format != ExportFormat::Json && !cfg!(feature = "hdf5");
        let foreseen = (settings.exports() && lacks_hdf5).then(|| NO_HDF5.to_owned());
        let mut said = SAID.lock().unpoisoned();
        for notice in settings.notices.iter().chain(&foreseen) {
            if !said.contains(notice) {
                warn(notice);
                said.push(notice.clone());
            }
        }
    }
}

/// A session has saved its last trace. An error leaves it active, unless it is in the settings.
pub(crate) fn on_finish(config: &Config, snapshot: &Snapshot) -> Result<(), Error> {
    let settings = &config.profiling;
    if !settings.exports() && !settings.prints() {
        return Ok(());
    }
    let part = Part::new(snapshot, Some(now_ns()));
    if gather::defer(settings, snapshot, &part)? {
        return Ok(());
    }
    publish_alone(
        settings,
        part,
        snapshot.rank > 0 || is_launched_with_others(),
    )
}

fn is_launched_with_others() -> bool {
    let is_several = |name| env::var(name).is_ok_and(|size| size.parse().is_ok_and(|n: u32| n > 1));
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .into_iter()
        .any(is_several)
}

/// Publishes one process's frames, under a name that no other process of the run uses.
pub(super) fn publish_alone(
    settings: &Profiling,
    part: Part,
    has_peers: bool,
) -> Result<(), Error> {
    let mut settings = settings.clone();
    if has_peers {
        settings.output = stem(&settings.output, part.rank);
        settings.print_report &= part.rank == 0;
    }
    if FIRST_PID.get() != Some(&process::id()) {
        settings.output = with_suffix(&settings.output, &format!("_pid{}", process::id()));
    }
    publish(&settings, &[part])
}

pub(super) fn publish(settings: &Profiling, parts: &[Part]) -> Result<(), Error> {
    let (mut steps, mut exported) = (None, Ok(()));
    if settings.exports() {
        let joined =
            join(parts, Coverage::Frames).map_err(|error| failure(&settings.output, &error));
        exported = joined.and_then(|joined| export(settings, steps.insert(joined)));
    }
    // The table is worth most when there is no export to read instead.
    let printed = (settings.prints())
        .then(|| table(parts, coverage(parts), steps, &settings.table).map(|table| print(&table)));
    exported.and(printed.unwrap_or(Ok(())))
}

/// Unlike [`Error::OutOfMemory`], it does not suggest that the trace was lost too.
pub(super) fn failure(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        kind @ io::ErrorKind::OutOfMemory => Error::Io {
            path: path.to_owned(),
            kind,
            cause: "not enough memory; scope-import can make it from the trace".into(),
        },
        _ => Error::writing(path, error),
    }
}

fn export(settings: &Profiling, steps: &Steps) -> Result<(), Error> {
    if settings.format != ExportFormat::Hdf5 {
        let path = with_suffix(&settings.output, ".json");
        replace(&path, |draft| json::write(steps, draft))?;
    }
    if settings.format != ExportFormat::Json {
        #[cfg(not(feature = "hdf5"))]
        return Err(Error::Settings(NO_HDF5.into()));
        #[cfg(feature = "hdf5")]
        replace(&with_suffix(&settings.output, ".h5"), |draft| {
            super::export::hdf5::write(steps, draft)
        })?;
    }
    Ok(())
}

fn replace(path: &Path, fill: impl FnOnce(&mut Draft) -> io::Result<()>) -> Result<(), Error> {
    let write = || {
        fs::create_dir_all(directory_of(path))?;
        let mut draft = Draft::new(path)?;
        fill(&mut draft)?;
        draft.commit()
    };
    write().map_err(|error| failure(path, &error))
}

fn coverage(parts: &[Part]) -> Coverage {
    if parts.iter().all(|part| part.frames.list.is_empty()) {
        Coverage::WholeSession
    } else {
        Coverage::Frames
    }
}

/// `exported` saves going through the calls a second time.
fn table(
    parts: &[Part],
    coverage: Coverage,
    exported: Option<Steps>,
    options: &TableOptions,
) -> Result<String, Error> {
    let steps = match exported {
        Some(steps) if coverage == Coverage::Frames => Ok(steps),
        _ => join(parts, coverage),
    };
    let elapsed = Vec::from_iter(parts.iter().map(|part| part.elapsed));
    (steps.and_then(|steps| render(&steps, coverage, &elapsed, options)))
        .map_err(|error| failure(Path::new("the timer table"), &error))
}

/// A closed pipe is no reason to disturb the program.
fn print(table: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(table.as_bytes()).and(stdout.flush());
}

fn table_of(state: Option<&State>, options: &TableOptions) -> Result<String, Error> {
    let Some(state) = state else {
        return Ok(String::new());
    };
    thread::unrecorded(|| {
        let snapshot = state.snapshot()?;
        let is_active = state.is_active();
        let parts = [Part::new(&snapshot, is_active.then(now_ns))];
        // Finishing frees the single calls, without which their time cannot be divided.
        let coverage = if is_active {
            coverage(&parts)
        } else {
            Coverage::WholeSession
        };
        table(&parts, coverage, None, options)
    })
}

fn options_of(state: Option<&State>) -> TableOptions {
    let configured = state.and_then(|it| it.config(|config| config.profiling.table.clone()));
    configured.unwrap_or_default()
}

/// The table options in the settings of the latest session.
pub fn table_options() -> TableOptions {
    options_of(current::latest().as_deref())
}

/// The timer table of the latest session; empty if there has been none.
pub fn report(options: &TableOptions) -> Result<String, Error> {
    table_of(current::latest().as_deref(), options)
}

impl Session {
    /// Prints this process's timer table on stdout, with the options in the settings.
    ///
    /// It covers the frames that have ended. If there are none, or once the session has finished,
    /// it covers every completed call.
    pub fn report(&self) {
        match self.timer_table(&options_of(self.state.as_deref())) {
            Ok(table) => print(&table),
            Err(error) => warn(error),
        }
    }

    /// The table that [`report`](Self::report) prints, as text and with other options.
    ///
    /// # Errors
    ///
    /// If memory runs out, or the session's journal cannot be read.
    pub fn timer_table(&self, options: &TableOptions) -> Result<String, Error> {
        table_of(self.state.as_deref(), options)
    }
}
