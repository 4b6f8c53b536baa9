//! Reads every kind of input into the parts of a run.

mod companion;
mod discover;
mod file;
pub(crate) mod hdf5;
mod journal;
mod scan;
mod slice;
mod spt;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use scope::trace::RegionInfo;

pub(crate) use companion::Companion;
pub(crate) use journal::{Journals, Unfinished};
pub(crate) use slice::{Cursor, Slice, Source, Sources};

use crate::error::Result;
use crate::progress::Progress;
use crate::run::{RANKS_AT_ONCE, Rank};

const SALVAGE_HINT: &str = "--salvage reads all that is whole";

/// The key of a run's metadata that says why calls are missing. A profile of the run keeps it.
pub(crate) const INCOMPLETE: &str = "scope_incomplete";
const SALVAGED: &str = "what was salvaged from a damaged file";
const UNFINISHED: &str = "a snapshot of a run that has not finished";

/// How to open a run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// Keep what is whole of a damaged trace, instead of refusing it.
    pub salvage: bool,
    /// A profile whose ranks the inputs are to be joined with.
    pub merge: Option<PathBuf>,
    /// Read the journals in a directory, instead of pointing to `recover`.
    pub read_journals: bool,
}

/// What one file holds.
#[derive(Debug, Default)]
pub(crate) struct Input {
    pub parts: Vec<Part>,
    pub warnings: Vec<String>,
    pub metadata: BTreeMap<String, String>,
    /// The file, if it is an HDF5 profile.
    pub profile: Option<PathBuf>,
    /// Whether it has no clocks to align or ranks to count, as when an import already did.
    pub is_settled: bool,
}

/// The metadata of an input that `lacks_calls` for this `reason`, or does not.
fn incomplete_if(lacks_calls: bool, reason: &str) -> BTreeMap<String, String> {
    BTreeMap::from_iter(lacks_calls.then(|| (INCOMPLETE.to_owned(), reason.to_owned())))
}

/// A rank whose region indices still point into a table of its own.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub regions: Vec<RegionInfo>,
    pub rank: Rank,
}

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
    let spill = file::Spill::default();
    for batch in files.chunks(RANKS_AT_ONCE) {
        let open = |(path, _): &(PathBuf, u64)| {
            let source = Source::new(file::InputFile::open(path)?, &spill);
            if source.file.starts_with(hdf5::MAGIC) {
                return Ok(Opened::Profile(source));
            }
            spt::read(source, options).map(Opened::Trace)
        };
        for opened in batch.par_iter().map(open).collect::<Vec<Result<_>>>() {
            match opened? {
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

/// Reads the name of a region in the file at `path`, and warns if it is not UTF-8.
fn decode_name(bytes: &[u8], path: &Path, warnings: &mut Vec<String>) -> String {
    let (name, fault) = decode(bytes);
    warnings.extend(fault.map(|fault| format!("{}: the name {name:?} {fault}", path.display())));
    name
}

/// Reads text that ought to be UTF-8, and says what was wrong if it is not.
fn decode(bytes: &[u8]) -> (String, Option<&'static str>) {
    let error = match str::from_utf8(bytes) {
        Ok(text) => return (text.to_owned(), None),
        Err(error) => error,
    };
    let (whole, rest) = bytes.split_at(error.valid_up_to());
    // A Latin-1 word that ends in an accent also looks cut, but is too short to have been.
    let was_cut = !whole.is_ascii() || rest.len() > 1 || bytes.len() >= 64;
    if error.error_len().is_none() && was_cut {
        let text = String::from_utf8_lossy(whole).into_owned();
        (text, Some("was cut in the middle of a character"))
    } else {
        let text = bytes.iter().copied().map(char::from).collect();
        (text, Some("is not UTF-8, and was read as Latin-1"))
    }
}
