//! Reads every kind of input into the parts of a run.

use std::path::PathBuf;

use rayon::prelude::*;
use scope_trace::os::writer_of;

use super::journal::Journals;
use super::parts::{
    Input, InputFile, Options, RANKS_AT_ONCE, Source, Spill, UNFINISHED, being_written,
    incomplete_if,
};
use super::{discover, hdf5, spt};
use crate::error::Result;
use crate::progress::Progress;

/// Reads the files that `inputs` name in parallel, and hands them to `gather` in order.
pub(crate) fn read(
    inputs: &[PathBuf],
    options: &Options,
    mut gather: impl FnMut(Input) -> Result<()>,
) -> Result<Journals> {
    let discover::Found {
        files,
        journals,
        warnings,
        unrecovered,
    } = discover::find(inputs, options)?;
    gather(Input {
        warnings,
        metadata: incomplete_if(!unrecovered.is_empty(), UNFINISHED),
        is_settled: true,
        ..Input::default()
    })?;
    let bytes: u64 = files.iter().map(|(_, bytes)| bytes).sum();
    let _progress = Progress::start("checking", bytes / 16);
    let spill = Spill::default();
    for batch in files.chunks(RANKS_AT_ONCE) {
        let open = |(path, _): &(PathBuf, u64)| {
            let source = Source::new(InputFile::open(path)?, &spill);
            if source.file.starts_with(hdf5::MAGIC) {
                return Ok(Opened::Profile(source));
            }
            spt::read(source, options).map(Opened::Trace)
        };
        let all: Vec<Result<_>> = batch.par_iter().map(open).collect();
        for (opened, (path, _)) in all.into_iter().zip(batch) {
            // A trace that is still being copied looks like a damaged one.
            let explain =
                |error| writer_of(path).map_or(error, |pid| being_written(path, Some(pid)));
            match opened.map_err(explain)? {
                Opened::Trace(input) => gather(input)?,
                Opened::Profile(source) => hdf5::read(source, options, &mut gather)?,
            }
        }
    }
    Ok(journals)
}

/// Traces are read side by side. A profile can hold many ranks, so it is read by itself.
enum Opened {
    Trace(Input),
    Profile(Source),
}
