//! Under a launcher every rank has its own `scope run`, and one of them prints the answer.
//!
//! They meet through empty files. Each leaves one when it is done, and the last to do so answers.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use scope_trace::launcher::Launch;
use scope_trace::output::{hash, name_of};

use super::directory::entries;

const FOLDER: &str = ".scope-run";
const ANSWERING: &str = "answering";
const ANSWERED: &str = "answered";

/// A rank that fails waits this long for the others. Once it exits, the launcher kills them.
const WAIT_FOR_RANKS: Duration = Duration::from_secs(2);
const WAIT_FOR_ANSWER: Duration = Duration::from_secs(60);

pub(super) struct Ranks {
    launch: Launch,
    folder: PathBuf,
    /// Begins the names of this launch's files. Not every launcher makes it differ from the last.
    tag: String,
}

impl Ranks {
    /// Comes before the program starts.
    pub(super) fn join(directory: &Path, launch: Launch) -> Self {
        let identity = format!("{:?} {:?}", launch.id, launch.size);
        let ranks = Self {
            folder: directory.join(FOLDER),
            tag: format!("{:016x}.", hash(identity.as_bytes())),
            launch,
        };
        let _ = fs::create_dir(&ranks.folder);
        let _ = fs::remove_file(ranks.file(ranks.launch.rank));
        if ranks.launch.rank == 0 {
            let earlier = entries(&ranks.folder).filter(|it| ranks.rank_of(it).is_none());
            earlier.for_each(|path| _ = fs::remove_file(path));
        }
        ranks
    }

    /// Says that this rank is done. Of all the ranks that call it, one runs `answer`.
    pub(super) fn once(&self, mpi_size: Option<u32>, has_succeeded: bool, answer: impl FnOnce()) {
        let Some(size) = self.launch.size.or(mpi_size) else {
            // Without a size, nobody can tell that it is the last.
            if self.launch.rank == 0 {
                answer();
            }
            return;
        };
        let _ = File::create(self.file(self.launch.rank));
        let done = || entries(&self.folder).filter(|path| self.rank_of(path).is_some());
        let are_all_done = || done().count() >= size as usize;
        let is_taken = || self.file(ANSWERING).exists();
        if !has_succeeded {
            wait_until(WAIT_FOR_RANKS, || is_taken() || are_all_done());
        } else if !are_all_done() {
            return;
        }
        if File::create_new(self.file(ANSWERING)).is_ok() {
            answer();
            let _ = File::create(self.file(ANSWERED));
            done().for_each(|path| _ = fs::remove_file(path));
        } else if !has_succeeded && is_taken() {
            wait_until(WAIT_FOR_ANSWER, || self.file(ANSWERED).exists());
        }
    }

    fn file(&self, what: impl ToString) -> PathBuf {
        self.folder.join(self.tag.clone() + &what.to_string())
    }

    /// The rank of this launch that the file says is done.
    fn rank_of(&self, file: &Path) -> Option<u32> {
        name_of(file)
            .to_str()?
            .strip_prefix(&self.tag)?
            .parse()
            .ok()
    }
}

fn wait_until(limit: Duration, condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() && began.elapsed() < limit {
        thread::sleep(Duration::from_millis(50));
    }
}
