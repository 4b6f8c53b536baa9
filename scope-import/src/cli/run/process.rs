//! What one process of a run has left: a trace, or a journal if it did not get to save.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use scope_trace::journal::Journal;
use scope_trace::output::{directory_of, name_of};
use scope_trace::supervisor::is_mpi_library;
use scope_trace::{Extras, binaries, job, spx};

/// The facts that decide whether it matters.
#[derive(Clone, Debug)]
pub(super) struct Facts {
    pub recording_id: u64,
    pub pid: String,
    /// The first word of its command.
    pub program: PathBuf,
    pub began_ns: i64,
    pub cpu_ns: i64,
    pub has_calls: bool,
    /// What it has in common with the other ranks of its launch, if it is one of several.
    pub launch: Option<String>,
    /// Only the MPI wrappers record it.
    pub mpi_size: Option<u32>,
    /// The file name of the MPI that a sample found it in.
    pub mpi_library: Option<String>,
}

impl Facts {
    fn of(extras: &Extras) -> Self {
        let text = |key| extras.metadata.get(key).cloned();
        let number = |key| text(key)?.parse::<u32>().ok();
        let command = text("command").unwrap_or_default();
        let program = match command.strip_prefix('\'') {
            Some(quoted) => quoted.split('\'').next(),
            None => command.split(' ').next(),
        };
        let program = name_of(program.unwrap_or_default().as_ref());
        let launch = || {
            let size = number(job::LAUNCH_SIZE).filter(|&size| size > 1)?;
            Some(format!("{size} {:?} {program:?}", text(job::LAUNCH_ID)))
        };
        let mut libraries = extras
            .modules
            .iter()
            .filter_map(|it| name_of(&it.path).to_str());
        let mut trees = extras.summary.iter().flat_map(|summary| &summary.trees);
        Self {
            recording_id: extras.recording_id,
            pid: text("pid").unwrap_or_default(),
            program: program.into(),
            began_ns: extras.wall_anchor.map_or(0, |anchor| anchor.unix_ns),
            cpu_ns: cpu_ns(extras),
            has_calls: !extras.slices.is_empty()
                || !extras.frames.list.is_empty()
                || trees.any(|tree| !tree.is_empty()),
            launch: text(job::MPI_ID).or_else(launch),
            mpi_size: number(job::MPI_SIZE),
            mpi_library: libraries.find(|it| is_mpi_library(it)).map(String::from),
        }
    }
}

fn cpu_ns(extras: &Extras) -> i64 {
    let threads = extras.totals.thread_times.iter();
    let seen = threads.fold(0i64, |sum, thread| sum.saturating_add(thread.cpu_ns));
    seen.max(extras.sampling.as_ref().map_or(0, |it| it.process_cpu_ns))
}

pub(super) struct Process {
    pub facts: Facts,
    pub path: PathBuf,
    /// The names that the copies of its binaries have, if it made any.
    binaries: Vec<String>,
    is_journal: bool,
}

impl Process {
    /// Reads a `.spt` file or a journal.
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let is_journal = path.is_dir();
        let describe = |extras: &Extras| Self {
            facts: Facts::of(extras),
            path: path.to_owned(),
            binaries: extras.modules.iter().map(binaries::name).collect(),
            is_journal,
        };
        if is_journal {
            return Ok(describe(Journal::open(path)?.extras()));
        }
        let [extras, _] = spx::paths(path);
        Ok(describe(&spx::read(File::open(extras)?)?.extras))
    }

    pub(super) fn is_journal(&self) -> bool {
        self.is_journal
    }

    /// The file name of its trace.
    pub(super) fn trace_name(&self) -> io::Result<PathBuf> {
        Ok(match self.is_journal {
            true => Journal::open(&self.path)?.name().to_owned(),
            false => name_of(&self.path).into(),
        })
    }

    /// Leaves it in `directory`, as an ordinary trace.
    pub(super) fn move_to(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        self.link_binaries(&directory.join(binaries::DIRECTORY));
        if self.is_journal {
            let mut journal = Journal::open(&self.path)?;
            journal.write(directory)?;
            // `inspect` says what is wrong with it.
            return if journal.is_damaged() {
                Ok(())
            } else {
                journal.remove()
            };
        }
        let files = [self.path.with_extension("spx"), self.path.clone()];
        (files.iter()).try_for_each(|file| fs::rename(file, directory.join(name_of(file))))
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        if self.is_journal {
            return scope_trace::journal::remove(&self.path);
        }
        fs::remove_file(&self.path)?;
        fs::remove_file(self.path.with_extension("spx"))
    }

    /// Without its copy, a binary still gives its names until it is rebuilt.
    fn link_binaries(&self, to: &Path) {
        let from = directory_of(&self.path).join(binaries::DIRECTORY);
        for name in self.binaries.iter().filter(|it| from.join(it).exists()) {
            let _ = fs::create_dir(to);
            let _ = fs::hard_link(from.join(name), to.join(name));
        }
    }
}
