//! Which parts of a journal's `thread<N>` files belong to which log.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use super::thread_file;
use crate::log::Shelf;

/// A file's number, and an offset in it.
type Place = (u32, u64);

#[derive(Default)]
pub(super) struct Stretches {
    /// The index of the log that each is of. One that stayed empty gives way to the next.
    owners: BTreeMap<Place, usize>,
    /// Those of each log, in order.
    by_log: BTreeMap<usize, Vec<Place>>,
}

impl Stretches {
    pub(super) fn begin(&mut self, log: usize, file: u32, offset: u64) {
        if self.owners.insert((file, offset), log) != Some(log) {
            self.by_log.entry(log).or_default().push((file, offset));
        }
    }

    /// Finds the chunks of a log.
    pub(super) fn shelf(&self, directory: &Path, log: usize) -> io::Result<Shelf> {
        let mut shelf = Shelf::default();
        let places = self.by_log.get(&log).into_iter().flatten();
        for &(file, start) in places.filter(|&place| self.owners[place] == log) {
            let next = self.owners.range((file, start)..=(file, u64::MAX)).nth(1);
            let end = next.map_or(u64::MAX, |(&(_, offset), _)| offset);
            thread_file::extend(&mut shelf, &thread_file::path(directory, file), start..end)?;
        }
        Ok(shelf)
    }
}
