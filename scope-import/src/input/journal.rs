//! Journals: what a running job is writing, or a killed one left.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use scope_trace::journal::{self, Journal, OpenRegions};
use scope_trace::output::{directory_of, name_of};
use scope_trace::{Extras, ThreadInfo, spx};
use tempfile::TempDir;

use crate::error::{At, Result};

pub(crate) const DAMAGED_JOURNAL: &str =
    "a thread's log is damaged, so some of its calls are missing";

/// The journals among the inputs, and the traces that were made of them.
#[derive(Debug, Default)]
pub(crate) struct Journals {
    pub unfinished: Vec<Unfinished>,
    /// Holds the traces for as long as the run is read.
    scratch: Option<TempDir>,
}

/// A process that has not finished its session.
#[derive(Debug)]
pub(crate) struct Unfinished {
    /// The file name of its trace.
    pub name: PathBuf,
    pub is_live: bool,
    pub threads: Vec<OpenRegions>,
}

impl Unfinished {
    pub(crate) fn of(journal: &Journal) -> Self {
        Self {
            name: journal.name().to_owned(),
            is_live: journal.is_live(),
            threads: journal.open_regions().to_vec(),
        }
    }
}

/// What to call a thread of a journal.
pub(crate) fn thread_name(thread: &ThreadInfo) -> String {
    match thread {
        ThreadInfo { name, .. } if !name.is_empty() => name.clone(),
        ThreadInfo { is_main: true, .. } => "main".to_owned(),
        ThreadInfo { native_id, .. } => format!("id {native_id}"),
    }
}

impl Journals {
    /// Puts a snapshot of each journal in `directory`, or of the one that it is, among `traces`, in
    /// place of an older trace of its name.
    /// Returns whether anything is left that only `recover` will show.
    pub(super) fn snapshot(
        &mut self,
        directory: &Path,
        traces: &mut Vec<PathBuf>,
        warnings: &mut Vec<String>,
    ) -> Result<bool> {
        let (mut newest, mut is_more) = (BTreeMap::<PathBuf, (i64, Unfinished)>::new(), false);
        let (mut leftovers, mut directory) = (journal::find(directory), directory);
        if directory.join(journal::notes::FILE).is_file()
            && directory.extension().is_some_and(|it| it == "journal")
        {
            leftovers = vec![directory.to_owned()];
            directory = directory_of(directory);
        }
        for path in leftovers {
            if path
                .extension()
                .is_none_or(|extension| extension != "journal")
            {
                is_more = true;
                continue;
            }
            let mut journal = match Journal::open(&path) {
                // Its job has just finished.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                journal => journal.at(&path)?,
            };
            let (began, saved) = (began(journal.extras()), directory.join(journal.name()));
            let rival = newest.get(journal.name()).map(|&(began, _)| began);
            if rival
                .or_else(|| began_of_trace(&saved))
                .is_some_and(|rival| rival > began)
            {
                is_more = true;
                continue;
            }
            let scratch = match &self.scratch {
                Some(scratch) => scratch,
                None => self
                    .scratch
                    .insert(TempDir::new().at(&std::env::temp_dir())?),
            };
            journal.write(scratch.path()).at(scratch.path())?;
            if !journal.is_whole() {
                warnings.push(format!(
                    "{}: each thread's latest calls may be missing",
                    path.display()
                ));
            }
            if journal.is_damaged() {
                warnings.push(format!("{}: {DAMAGED_JOURNAL}", path.display()));
            }
            is_more |= !journal.is_live();
            newest.insert(journal.name().to_owned(), (began, Unfinished::of(&journal)));
        }
        traces.retain(|trace| !newest.contains_key(Path::new(name_of(trace))));
        if let Some(scratch) = &self.scratch {
            traces.extend(newest.keys().map(|name| scratch.path().join(name)));
            #[cfg(unix)]
            link_binaries(directory, scratch.path());
        }
        self.unfinished
            .extend(newest.into_values().map(|(_, unfinished)| unfinished));
        Ok(is_more)
    }
}

/// The copies of a run's binaries are looked for beside its traces, and so beside the snapshots.
#[cfg(unix)]
fn link_binaries(directory: &Path, snapshots: &Path) {
    use scope_trace::binaries::DIRECTORY;
    if let Ok(binaries) = directory.join(DIRECTORY).canonicalize() {
        let _ = std::os::unix::fs::symlink(binaries, snapshots.join(DIRECTORY));
    }
}

/// Whether `directory` holds anything for `recover`.
pub(super) fn exists_in(directory: &Path) -> bool {
    !journal::find(directory).is_empty()
}

/// The file names of the traces in `directory` of which `recover` has a later state.
pub(super) fn traces_in(directory: &Path) -> HashSet<PathBuf> {
    // `p_rank00000.<id>.journal` belongs to `p_rank00000.spt`.
    let trace = |path: &PathBuf| Some(Path::new(path.file_stem()?).with_extension("spt"));
    journal::find(directory).iter().filter_map(trace).collect()
}

/// What to tell the user of such a directory.
pub(super) fn pointer(directory: &Path) -> String {
    let (command, directory) = (crate::name::command(), directory.display());
    format!(
        "holds calls of a run that has not finished; `{command} recover {directory}` saves them as traces"
    )
}

fn began(extras: &Extras) -> i64 {
    extras.wall_anchor.map_or(0, |anchor| anchor.unix_ns)
}

fn began_of_trace(trace: &Path) -> Option<i64> {
    let [extras, _] = spx::paths(trace);
    Some(began(&spx::read(File::open(extras).ok()?).ok()?.extras))
}
