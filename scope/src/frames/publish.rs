//! Writes the export and prints the table, when the settings or the application ask.

use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::{fs, process};

use scope_trace::export::json;
use scope_trace::output::{Draft, directory_of, stem, with_suffix};
use scope_trace::steps::{Coverage, Part, Steps, TableOptions, join, timer_table};

use crate::error::Error;
use crate::settings::{ExportFormat, FrameOptions};

pub(super) const NO_HDF5: &str = "profiling.format asks for HDF5, but scope was built without its feature \
    `hdf5`; `scope export frames-hdf5` makes the file from the trace";

/// The process that started the first session. Any other is the child of a fork.
pub(super) static FIRST_PID: OnceLock<u32> = OnceLock::new();

/// Publishes one process's frames, under a name that no other process of the run uses.
pub(super) fn publish_alone(
    settings: &FrameOptions,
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

pub(super) fn publish(settings: &FrameOptions, parts: &[Part]) -> Result<(), Error> {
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
pub(crate) fn failure(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        kind @ io::ErrorKind::OutOfMemory => Error::Io {
            path: path.to_owned(),
            kind,
            cause: "not enough memory; scope-import can make it from the trace".into(),
        },
        _ => Error::writing(path, error),
    }
}

fn export(settings: &FrameOptions, steps: &Steps) -> Result<(), Error> {
    steps.check_padding().map_err(Error::Settings)?;
    if settings.format != ExportFormat::Hdf5 {
        let path = with_suffix(&settings.output, ".json");
        replace(&path, |draft| json::write(steps, draft))?;
    }
    if settings.format != ExportFormat::Json {
        #[cfg(not(feature = "hdf5"))]
        return Err(Error::Settings(NO_HDF5.into()));
        #[cfg(feature = "hdf5")]
        replace(&with_suffix(&settings.output, ".h5"), |draft| {
            scope_trace::export::hdf5::write(steps, draft)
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
pub(crate) fn table(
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
    let is_threaded = parts.iter().any(|part| part.is_threaded);
    (steps.and_then(|steps| timer_table(&steps, coverage, &elapsed, is_threaded, options)))
        .map_err(|error| failure(Path::new("the timer table"), &error))
}

/// A closed pipe is no reason to disturb the program.
pub(crate) fn print(table: &str) {
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(table.as_bytes()).and(stdout.flush());
}
