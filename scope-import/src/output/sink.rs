//! Where results go: to stdout, or to a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use scope_trace::output::{Draft, directory_of, remove_abandoned_drafts};
use scope_trace::table::plain;

use crate::error::{At, Error, Result};
use crate::rescue;
use crate::run::Run;

const BUFFER_BYTES: usize = 256 << 10;

/// Buffers what `contents` writes to stdout.
pub(crate) fn print<T>(contents: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>) -> Result<T> {
    buffered(io::stdout(), contents)
}

/// Writes the file at `path`, or stdout if that is `-`. On failure an existing file is kept.
pub(crate) fn write<T>(
    path: &Path,
    contents: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    if path == Path::new("-") {
        return print(contents);
    }
    if fs::metadata(path).is_ok_and(|kind| !kind.is_file() && !kind.is_dir()) {
        // A device or a pipe can be written to, but must not be replaced.
        return buffered(File::create(path).at(path)?, contents);
    }
    replace(path, |draft| buffered(draft, contents))
}

/// Has `contents` fill a draft, which then replaces `path`. For libraries that open files by name.
pub(crate) fn replace<T>(path: &Path, contents: impl FnOnce(&mut Draft) -> Result<T>) -> Result<T> {
    refuse_to_replace(path)?;
    // Through a symbolic link, it is the link's target that is meant.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    remove_abandoned_drafts(directory_of(&target));
    let mut draft = Draft::new(&target).map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Error::file(path, "cannot be created: no such directory"),
        kind => Error::file(path, format!("cannot be created: {kind}")),
    })?;
    let _watched = rescue::Leftover::watch(draft.path());
    let result = contents(&mut draft).map_err(|error| match error {
        Error::Io(cause) => Error::file(path, cause),
        other => other,
    })?;
    // Waiting for the disk is worth its time only where a power cut could take an older file too.
    let committed = if target.exists() {
        draft.commit()
    } else {
        draft.commit_unsynced()
    };
    committed.at(path)?;
    Ok(result)
}

/// Refuses `path` as the place for a result if it is a profile that `run` is read from.
pub(crate) fn spare_inputs(path: &Path, run: &Run) -> Result<()> {
    let real = |path: &Path| fs::canonicalize(path).ok();
    let mut inputs = run.profiles.iter().filter_map(|input| real(input));
    if real(path).is_some_and(|path| inputs.any(|input| input == path)) {
        return Err(Error::file(
            path,
            "is an input, and will not be overwritten",
        ));
    }
    Ok(())
}

fn refuse_to_replace(path: &Path) -> Result<()> {
    let Ok(kind) = fs::metadata(path) else {
        return Ok(());
    };
    if !kind.is_file() {
        return Err(Error::file(
            path,
            "is not a regular file, so the output cannot replace it",
        ));
    }
    let mut magic = [0; 8];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut magic));
    if read.is_ok() && matches!(&magic, b"SCOPEPRF" | b"SCOPESPX") {
        return Err(Error::file(path, "is a trace, and will not be overwritten"));
    }
    Ok(())
}

fn buffered<T>(
    out: impl Write + Send,
    contents: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let result = contents(&mut out)?;
    out.flush()?;
    Ok(result)
}

/// Prints a line on stderr as plain text. Unlike `eprintln!`, it survives a closed pipe.
pub(crate) fn note(message: &str) {
    let _ = writeln!(io::stderr(), "{}", plain(message));
}

/// Prints a warning on stderr.
pub(crate) fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

/// Says on stdout that a file is complete.
pub(crate) fn announce(path: &Path) -> Result<()> {
    print(|out| Ok(writeln!(out, "wrote {}", plain(&path.to_string_lossy()))?))
}
