//! Opens a profile, unless it is damaged or still being written.

use std::env;

use scope_trace::hdf5_file;
use scope_trace::os::writer_of;

use super::seal::Seal;
use crate::error::{Error, Result};
use crate::input::parts::{Input, InputFile, Options, SALVAGED, being_written, incomplete_if};
use crate::rescue;

const CHANGED: &str = "is damaged: it does not match the checksum that it was written with";

/// Also returns what is to be said about a damaged one that `options` lets pass.
pub(super) fn open(input: &InputFile, options: &Options) -> Result<(hdf5::File, Input)> {
    let path = &input.path;
    // HDF5's own switch, for file systems that answer every request for a lock with "busy".
    let locking = env::var("HDF5_USE_FILE_LOCKING").unwrap_or_default();
    if !matches!(&*locking, "FALSE" | "0") && input.handle()?.is_locked_by_writer() {
        return Err(being_written(path, writer_of(path)));
    }
    let seal = Seal::of(input)?;
    if seal != Seal::Whole {
        if let Some(pid) = writer_of(path) {
            return Err(being_written(path, Some(pid)));
        }
        if seal == Seal::Broken && !options.salvage {
            let remedy = "import the traces again, or read it as it is with --salvage";
            return Err(Error::file(path, format!("{CHANGED}; {remedy}")));
        }
        rescue::distrust(path, input.length);
    }
    let file = hdf5_file::open(path).map_err(|cause| match cause.to_string() {
        // Newer files say so themselves, which also reaches other hosts.
        cause if cause.contains("already open for write") => Error::file(
            path,
            "is being written by another program, or its writer was killed",
        ),
        cause if cause.contains("unable to lock") => Error::file(
            path,
            "cannot be locked by the HDF5 library; set HDF5_USE_FILE_LOCKING=FALSE",
        ),
        cause => Error::file(path, format!("is a damaged HDF5 file ({cause})")),
    })?;
    let is_damaged = seal == Seal::Broken;
    let warning =
        is_damaged.then(|| format!("{}: {CHANGED}; any number may be wrong", path.display()));
    let caveats = Input {
        warnings: Vec::from_iter(warning),
        metadata: incomplete_if(is_damaged, SALVAGED),
        is_settled: true,
        ..Input::default()
    };
    Ok((file, caveats))
}
