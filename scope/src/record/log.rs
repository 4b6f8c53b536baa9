//! One thread's log, as its writer and its readers share it.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use super::chunk::Chunk;
use super::digest::Digest;
use super::event::{Decoder, Event};
use super::journal::Segment;
use super::sync::{Mutex, Unpoisoned};
use crate::trace::wire::wire_struct;
use crate::trace::{Frame, ThreadInfo};

/// A place in a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Position {
    pub(super) chunk: u64,
    pub(super) word: u64,
}
wire_struct!(Position: chunk, word);

impl Position {
    pub(super) const END: Self = Self {
        chunk: u64::MAX,
        word: 0,
    };
}

/// Where a chunk is now.
#[derive(Clone, Debug)]
pub(super) enum Stored {
    Memory(Arc<Chunk>),
    Journal(Segment),
}

impl Stored {
    /// The length of the chunk.
    pub(super) fn words(&self) -> usize {
        match self {
            Self::Memory(chunk) => chunk.words().len(),
            Self::Journal(segment) => segment.words,
        }
    }
}

/// Consecutive chunks of a log. All but the last are complete.
#[derive(Clone, Debug, Default)]
pub(super) struct Shelf {
    /// The number of the first chunk.
    pub(super) first: u64,
    pub(super) chunks: VecDeque<Stored>,
}

/// Reads a log from some place on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reader {
    pub(super) position: Position,
    pub(super) decoder: Decoder,
}

impl Reader {
    /// Reads what has been written, up to `end`.
    #[inline]
    pub(super) fn read(
        &mut self,
        shelf: &Shelf,
        end: Position,
        mut sink: impl FnMut(Event),
    ) -> io::Result<()> {
        let mut buffer = Vec::new();
        let unread = self.position.chunk..=end.chunk;
        for (number, stored) in (shelf.first..).zip(&shelf.chunks) {
            if !unread.contains(&number) {
                continue;
            }
            if number > self.position.chunk {
                self.position = Position {
                    chunk: number,
                    word: 0,
                };
            }
            let words = match stored {
                Stored::Memory(chunk) => chunk.words(),
                Stored::Journal(segment) => segment.read(&mut buffer)?,
            };
            let stop = if number == end.chunk {
                end.word as usize
            } else {
                usize::MAX
            };
            let words = words.get(self.position.word as usize..stop.min(words.len()));
            self.position.word += self.decoder.decode(words.unwrap_or_default(), &mut sink) as u64;
        }
        Ok(())
    }
}

/// The writer takes `shelf` for a moment at each new chunk, and `digest` only in summary mode,
/// so a reader never holds it up. Whoever needs both takes `digest` first.
#[derive(Debug)]
pub(super) struct Log {
    pub(super) thread: ThreadInfo,
    pub(super) shelf: Mutex<Shelf>,
    digest: Mutex<Digest>,
}

impl Log {
    pub(super) fn new(thread: ThreadInfo, shelf: Shelf) -> Self {
        Self {
            thread,
            shelf: Mutex::new(shelf),
            digest: Mutex::default(),
        }
    }

    /// Brings the digest up to `end`, dividing times among `frames`, and lends it to `then` with
    /// the chunks that it read. Afterwards, frees the chunks that the digest has let go of.
    pub(super) fn digest<T>(
        &self,
        end: Position,
        frames: &[Frame],
        then: impl FnOnce(&mut Digest, Shelf) -> T,
    ) -> io::Result<T> {
        let mut digest = self.digest.lock().unpoisoned();
        let shelf = self.shelf.lock().unpoisoned().clone();
        digest.advance(&shelf, end, frames)?;
        let result = then(&mut digest, shelf);

        let mut shelf = self.shelf.lock().unpoisoned();
        while shelf.first < digest.retained_from().chunk && shelf.chunks.pop_front().is_some() {
            shelf.first += 1;
        }
        Ok(result)
    }
}
