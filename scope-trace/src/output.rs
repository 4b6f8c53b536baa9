//! Files that appear whole or not at all.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process;
use std::time::Duration;

use tempfile::NamedTempFile;

pub use crate::os::check_size_limit;
use crate::os::{has_ended, pid_space};

/// Nobody is still writing a draft that has not changed for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// `<prefix>_rank<NNNNN>`, to which each of a rank's files adds its ending.
pub fn stem(prefix: &Path, rank: u32) -> PathBuf {
    with_suffix(prefix, &format!("_rank{rank:05}"))
}

/// Appends to the last part of `path`, keeping any dots that it has.
pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = OsString::from(path);
    path.push(suffix);
    path.into()
}

/// The part of `prefix` that begins its files' names. It is empty if `prefix` ends in a slash.
pub fn name_of(prefix: &Path) -> &OsStr {
    let last = prefix.as_os_str().as_encoded_bytes().last();
    let is_directory = last.is_some_and(|&byte| std::path::is_separator(byte.into()));
    prefix
        .file_name()
        .filter(|_| !is_directory)
        .unwrap_or_default()
}

/// The directory that holds `path`.
pub fn directory_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Shortens a name. Unlike the standard library's hash, this one (FNV-1a, then mixed) is the same
/// in every build.
pub fn hash(name: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = name.iter().fold(0xcbf2_9ce4_8422_2325, step);
    (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Writes all of `bytes` at `offset`, within the file size limit.
pub fn write_at(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    check_size_limit(offset + bytes.len() as u64)?;
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)
}

/// A temporary file beside its destination. Dropped without a commit, it leaves nothing behind.
///
/// Its name is `.scope-<destination>-<host>-<pid>-<random>.tmp`.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    written: u64,
}

impl Draft {
    /// Creates the file, with the permissions that the umask gives any new file.
    pub fn new(destination: &Path) -> io::Result<Self> {
        let file = tempfile::Builder::new()
            .prefix(&format!(
                "{}{}-{}-",
                draft_prefix(destination),
                host_tag(),
                process::id()
            ))
            .suffix(".tmp")
            .make_in(directory_of(destination), |path| {
                crate::os::open(
                    File::options().read(true).write(true).create_new(true),
                    path,
                )
            })?;
        Ok(Self {
            file,
            destination: destination.to_owned(),
            written: 0,
        })
    }

    /// The open file, for writers that seek. They must call [`check_size_limit`] themselves.
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// The temporary path, for libraries that open files themselves.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Replaces the destination. The data is on disk first, so a power cut leaves one whole file.
    pub fn commit(self) -> io::Result<()> {
        self.file().sync_data()?;
        self.commit_unsynced()
    }

    /// Replaces the destination at once. For a file that a power cut may take, because it can be
    /// made again and replaces nothing.
    pub fn commit_unsynced(self) -> io::Result<()> {
        self.file
            .persist(&self.destination)
            .map(drop)
            .map_err(|failure| failure.error)
    }
}

/// Deletes the drafts that a process left behind when it was killed. It lists each directory once,
/// since a directory that has the files of many ranks is asked about as many times.
#[derive(Debug, Default)]
pub struct LeftDrafts(HashMap<PathBuf, Vec<PathBuf>>);

impl LeftDrafts {
    /// Deletes those of `trace`, and of its extras.
    pub fn remove(&mut self, trace: &Path) {
        let directory = self.0.entry(directory_of(trace).to_owned());
        let drafts = directory.or_insert_with_key(|directory| {
            let entries = fs::read_dir(directory).into_iter().flatten().flatten();
            let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
            paths.sort_unstable_by(|a, b| name_of(a).cmp(name_of(b)));
            paths
        });
        for destination in [trace, &trace.with_extension("spx.new")] {
            let prefix = draft_prefix(destination);
            let first = drafts.partition_point(|path| name_of(path) < OsStr::new(&prefix));
            let is_its =
                |path: &&PathBuf| (name_of(path).as_encoded_bytes()).starts_with(prefix.as_bytes());
            for draft in drafts[first..].iter().take_while(is_its) {
                let _ = fs::remove_file(draft);
            }
        }
    }
}

/// Deletes the drafts in `directory` whose process has ended. Of another host's, only age tells.
pub fn remove_abandoned_drafts(directory: &Path) {
    let here = host_tag();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some(name) = name
            .to_str()
            .and_then(|it| it.strip_prefix(".scope-")?.strip_suffix(".tmp"))
        else {
            continue;
        };
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_abandoned = match Vec::from_iter(name.split('-'))[..] {
            [_, host, pid, _] if host == here && !host.is_empty() => {
                pid.parse().is_ok_and(has_ended)
            }
            _ => age() > Some(ABANDONED_AFTER),
        };
        if is_abandoned {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn host_tag() -> String {
    match &pid_space()[..] {
        [] => String::new(),
        space => format!("{:016x}", hash(space)),
    }
}

/// The name is hashed, because it may already be as long as a name can be.
fn draft_prefix(destination: &Path) -> String {
    format!(
        ".scope-{:08x}-",
        crc32fast::hash(name_of(destination).as_encoded_bytes())
    )
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_size_limit(self.written + bytes.len() as u64)?;
        let count = self.file().write(bytes)?;
        self.written += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
