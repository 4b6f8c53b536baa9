//! The file that a profile is written to, and the limit on its size.

use std::path::Path;

use scope_trace::output::check_size_limit;

use crate::error::{At, Result};
use crate::run::Run;

/// An upper estimate of the tables, which the library writes with no check of `ulimit -f`.
pub(super) fn size_without_events(run: &Run) -> u64 {
    let text = |region| {
        (run.name_of(region).len() + run.location_of(region).map_or(0, |at| at.file.len())) as u64
    };
    let threads = run.ranks().iter().flat_map(|rank| &rank.threads);
    let regions = threads.flat_map(|thread| {
        let folded = thread.summary.iter().flatten().map(|node| node.region());
        thread.slices.iter().map(|slice| slice.region).chain(folded)
    });
    (64 << 10) + regions.map(|region| 512 + 2 * text(region)).sum::<u64>()
}

/// The profile that is being written.
pub(super) struct Target<'a> {
    pub run: &'a Run,
    pub file: &'a hdf5::File,
    /// The same file, for what is written past the library.
    pub raw: &'a std::fs::File,
    /// Its final name, for errors.
    pub path: &'a Path,
}

impl Target<'_> {
    /// Refuses to add `bytes` if that could take the file past `ulimit -f`.
    pub(super) fn make_room(&self, bytes: u64) -> Result<()> {
        let size = self.file.size() + size_without_events(self.run);
        check_size_limit(size.saturating_add(bytes)).at(self.path)
    }
}
