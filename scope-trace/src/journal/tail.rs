//! A `tail<N>` file of a journal that is not mapped: the chunks that a thread had not written out
//! at the last flush or long wait, laid out as in its `thread<N>` file.
//!
//! Only a thread itself adds to that file, and it may be idle. Without the tail, a recovered trace
//! would lack calls that the flush had saved.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::thread_file::{self, encode};
use crate::log::{Position, Shelf, Stored};
use crate::output::Draft;

fn path(directory: &Path, index: usize) -> PathBuf {
    directory.join(format!("tail{index}"))
}

/// Replaces the tail with what `shelf` has in memory before `end`.
pub fn write(directory: &Path, index: usize, shelf: &Shelf, end: Position) -> io::Result<()> {
    let mut draft = None;
    for (number, stored) in (shelf.first..).zip(&shelf.chunks) {
        let Stored::Memory(chunk) = stored else {
            continue;
        };
        let words = match number == end.chunk {
            true => chunk.words().get(..end.word as usize).unwrap_or_default(),
            false => chunk.words(),
        };
        let file = match &mut draft {
            Some(file) => file,
            None => draft.insert(Draft::new(&path(directory, index))?),
        };
        file.write_all(&encode(number, words)?)?;
    }
    draft.map_or(Ok(()), Draft::commit_unsynced)
}

/// Adds to `shelf` what the tail has beyond it. The thread may have written all that out since.
pub(super) fn extend(shelf: &mut Shelf, directory: &Path, index: usize) -> io::Result<()> {
    let mut tail = Shelf::default();
    thread_file::extend(&mut tail, &path(directory, index), 0..u64::MAX)?;
    if shelf.chunks.is_empty() {
        shelf.first = tail.first;
    }
    for (number, stored) in (tail.first..).zip(tail.chunks) {
        let next = shelf.first + shelf.chunks.len() as u64;
        match shelf.chunks.back_mut() {
            _ if number == next => shelf.chunks.push_back(stored),
            // The process died while it wrote this chunk out.
            Some(last) if number + 1 == next && last.words() < stored.words() => *last = stored,
            _ => {}
        }
    }
    Ok(())
}
