//! Which files in a run's directory are ours, and clearing away those of the last run.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use scope_trace::journal::notes;
use scope_trace::launcher::Launch;
use scope_trace::output::{LeftDrafts, name_of};
use scope_trace::supervisor::{TRACE_NAME, rank_of_subdirectory};
use scope_trace::{binaries, os};

use crate::error::{At, Error, Result};

/// Creates `directory`, and removes an earlier run from it.
///
/// The ranks of a launch do this at once, while some already record. So each removes only what it
/// would replace, and rank 0 also what no rank will.
pub(super) fn prepare(directory: &Path, launch: Option<&Launch>) -> Result<()> {
    fs::create_dir_all(directory).at(directory)?;
    tempfile::tempfile_in(directory).at(directory)?;
    let is_mine = |rank: Option<u32>| match (launch, rank) {
        (None, _) => true,
        (Some(launch), Some(rank)) if launch.size.is_none_or(|size| rank < size) => {
            rank == launch.rank
        }
        (Some(launch), _) => launch.rank == 0,
    };
    if let Some(foreign) = entries(directory).find(|path| is_foreign_trace(path)) {
        let name = name_of(&foreign).display();
        let cause = format!("holds {name}, which would mix with this run; choose another with -o");
        return Err(Error::file(directory, cause));
    }

    let folders = subdirectories(directory, is_mine);
    let mut old = files(directory, |rank| is_mine(Some(rank)));
    old.extend(folders.iter().flat_map(|folder| files(folder, |_| true)));
    if old.iter().any(|path| is_live_journal(path)) {
        let cause = "another run is still recording here; wait for it, or choose another with -o";
        return Err(Error::file(directory, cause));
    }
    let mut drafts = LeftDrafts::default();
    (old.iter()).try_for_each(|path| remove(path, &mut drafts).at(path))?;
    folders.iter().for_each(|folder| remove_if_unused(folder));
    Ok(())
}

/// The traces, with their `.spx` files and journals, that `scope run` made for these ranks.
pub(super) fn files(directory: &Path, is_wanted: impl Fn(u32) -> bool) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| rank_of(path).is_some_and(&is_wanted);
    entries(directory).filter(is_wanted).collect()
}

/// The subdirectories of the processes below the supervisors of these ranks.
pub(super) fn subdirectories(
    directory: &Path,
    is_wanted: impl Fn(Option<u32>) -> bool,
) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        let rank = name_of(path).to_str().and_then(rank_of_subdirectory);
        rank.is_some_and(&is_wanted) && !path.is_symlink()
    };
    entries(directory).filter(is_wanted).collect()
}

/// Removes a subdirectory, unless it has a trace or anything that is not ours.
pub(super) fn remove_if_unused(folder: &Path) {
    if entries(folder).all(|path| path.ends_with(binaries::DIRECTORY)) {
        let _ = fs::remove_dir_all(folder.join(binaries::DIRECTORY));
        let _ = fs::remove_dir(folder);
    }
}

pub(super) fn is_live_journal(path: &Path) -> bool {
    File::open(path.join(notes::FILE)).is_ok_and(|notes| os::is_locked(&notes))
}

pub(super) fn entries(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

/// The rank in the name of one of our files.
fn rank_of(path: &Path) -> Option<u32> {
    let name = name_of(path).to_str()?.strip_prefix(TRACE_NAME)?;
    let (rank, ending) = name.strip_prefix("_rank")?.split_once('.')?;
    let is_ours = ["spt", "spx", "spx.new"].contains(&ending) || is_leftover(path);
    rank.parse().ok().filter(|_| is_ours)
}

fn is_leftover(path: &Path) -> bool {
    (path.extension()).is_some_and(|ending| ending == "journal" || ending == "unsaved")
}

/// Whether `inspect` would read it, though `scope run` did not make it.
fn is_foreign_trace(path: &Path) -> bool {
    let is_trace = crate::input::is_rank_file(path) || is_leftover(path) && path.is_dir();
    is_trace && rank_of(path).is_none()
}

fn remove(path: &Path, drafts: &mut LeftDrafts) -> io::Result<()> {
    if path.is_dir() {
        // The process that left a journal may have been killed while it wrote its trace.
        drafts.remove(&path.with_extension("").with_extension("spt"));
        return fs::remove_dir_all(path);
    }
    fs::remove_file(path)
}
