//! Finds the files that the inputs name.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use scope_trace::output::directory_of;

use super::journal::{self, Journals};
use super::parts::Options;
use crate::error::{At, Error, Result};

/// How many an error lists, of the runs in a directory that is none itself.
const NAMED_RUNS: usize = 8;

/// What the inputs come to.
#[derive(Default)]
pub(super) struct Found {
    /// Each file once, however often it is named, with its length.
    pub files: Vec<(PathBuf, u64)>,
    pub journals: Journals,
    pub warnings: Vec<String>,
    /// The directories in which `recover` would find calls that the files lack.
    pub unrecovered: HashSet<PathBuf>,
}

pub(super) fn find(inputs: &[PathBuf], options: &Options) -> Result<Found> {
    if inputs.is_empty() {
        return Err(Error::usage("no input was given"));
    }
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    let mut superseded = HashMap::new();
    for input in inputs {
        let paths = if input.is_dir() {
            found.in_directory(input, options)?
        } else {
            let (trace, directory) = (trace_for(input), directory_of(input));
            let traces = superseded
                .entry(directory)
                .or_insert_with(|| journal::traces_in(directory));
            if trace
                .file_name()
                .is_some_and(|name| traces.contains(Path::new(name)))
            {
                found.point_to_recover(directory);
            }
            vec![trace]
        };
        for path in paths {
            let metadata = fs::metadata(&path).at(&path)?;
            if !metadata.is_file() {
                return Err(Error::file(&path, "is not a regular file"));
            }
            if seen.insert(fs::canonicalize(&path).at(&path)?) {
                found.files.push((path, metadata.len()));
            }
        }
    }
    Ok(found)
}

impl Found {
    fn in_directory(&mut self, directory: &Path, options: &Options) -> Result<Vec<PathBuf>> {
        let (mut traces, others): (Vec<_>, Vec<_>) = entries(directory)?
            .into_iter()
            .partition(|path| is_rank_file(path));
        let needs_recovery = if options.read_journals {
            self.journals
                .snapshot(directory, &mut traces, &mut self.warnings)?
        } else {
            journal::exists_in(directory)
        };
        match (traces.is_empty(), needs_recovery) {
            (true, true) => return Err(Error::file(directory, journal::pointer(directory))),
            (true, false) => return Err(nothing_in(directory, &others)),
            (false, true) if has_extension(directory, "journal") => {
                self.point_to_recover(directory_of(directory))
            }
            (false, true) => self.point_to_recover(directory),
            (false, false) => {}
        }
        Ok(traces)
    }

    fn point_to_recover(&mut self, directory: &Path) {
        if self.unrecovered.insert(directory.to_owned()) {
            self.warnings.push(format!(
                "{}: {}",
                directory.display(),
                journal::pointer(directory)
            ));
        }
    }
}

/// A pattern such as `traces/*` also names the `.spx` files, which stand for their traces.
fn trace_for(path: &Path) -> PathBuf {
    let trace = path.with_extension("spt");
    if has_extension(path, "spx") && trace.exists() {
        trace
    } else {
        path.to_owned()
    }
}

fn entries(directory: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory).at(directory)?;
    let paths: Result<Vec<_>, _> = entries
        .map(|entry| entry.map(|entry| entry.path()))
        .collect();
    let mut paths = paths.at(directory)?;
    // The shorter first, so that rank 100000 follows rank 99999.
    paths.sort_by(|a, b| (a.as_os_str().len(), a).cmp(&(b.as_os_str().len(), b)));
    Ok(paths)
}

fn nothing_in(directory: &Path, others: &[PathBuf]) -> Error {
    if has_extension(directory, "journal") {
        let parent = directory_of(directory).display();
        return Error::file(
            directory,
            format!("is a journal; name the directory that holds it, {parent}"),
        );
    }
    let holds_traces = |path: &Path| {
        fs::read_dir(path).is_ok_and(|dir| dir.flatten().any(|entry| is_rank_file(&entry.path())))
    };
    let is_run = |path: &&PathBuf| has_extension(path, "h5") || holds_traces(path);
    let mut runs = Vec::from_iter(others.iter().filter(is_run));
    runs.sort();
    let named = runs.iter().take(NAMED_RUNS);
    let named = Vec::from_iter(named.map(|path| path.display().to_string())).join(", ");
    let hint = match runs.len() {
        0 => String::new(),
        1 => format!("; did you mean {named}?"),
        count @ ..=NAMED_RUNS => format!("; name one of the {count} runs in it: {named}"),
        count => format!("; name one of the {count} runs in it: {named}, ..."),
    };
    Error::file(
        directory,
        format!("has no *.spt or *_rank<N>.h5 files{hint}"),
    )
}

/// Whether a directory that is an input stands for this file.
pub(crate) fn is_rank_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let has_rank = stem
        .rsplit_once("_rank")
        .is_some_and(|(_, rank)| rank.parse::<u64>().is_ok());
    // macOS leaves a `._` file beside each one that it copies to another filesystem.
    !stem.starts_with("._") && (has_extension(path, "spt") || has_extension(path, "h5") && has_rank)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}
