//! The chunks of a log, wherever they are, and a reader that goes through them.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use super::decode::{Decoder, Event, Sink};
use crate::sync::AtomicU64;
use crate::wire::wire_struct;

/// A place in a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// The number of a chunk.
    pub chunk: u64,
    /// How many of its words come before.
    pub word: u64,
}
wire_struct!(Position: chunk, word);

impl Position {
    /// After all that will ever be written.
    pub const END: Self = Self {
        chunk: u64::MAX,
        word: 0,
    };
}

/// A chunk in memory, which its thread may still be filling.
pub trait Words: fmt::Debug + Send + Sync {
    /// All of it. Those not written yet are zero.
    fn words(&self) -> &[AtomicU64];
}

/// A chunk that is in a file.
#[derive(Clone, Debug)]
pub struct Segment {
    /// The file.
    pub path: Arc<Path>,
    /// The byte that it begins at.
    pub offset: u64,
    /// Its length.
    pub words: usize,
}

impl Segment {
    fn read<'a>(&self, words: &'a mut Vec<AtomicU64>) -> io::Result<&'a [AtomicU64]> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        words.clear();
        words.try_reserve(self.words)?;
        let mut buffer = [0; 16 << 10];
        while words.len() < self.words {
            let length = buffer.len().min(8 * (self.words - words.len()));
            file.read_exact(&mut buffer[..length])?;
            let read = buffer[..length].as_chunks().0.iter();
            words.extend(read.map(|&bytes| AtomicU64::new(u64::from_ne_bytes(bytes))));
        }
        Ok(words)
    }
}

/// Where a chunk is now.
#[derive(Clone, Debug)]
pub enum Stored {
    /// In memory, or in a mapped file that is being written.
    Memory(Arc<dyn Words>),
    /// In a file.
    Journal(Segment),
}

impl Stored {
    /// The length of the chunk.
    pub fn words(&self) -> usize {
        match self {
            Self::Memory(chunk) => chunk.words().len(),
            Self::Journal(segment) => segment.words,
        }
    }
}

/// Consecutive chunks of a log. All but the last are complete.
#[derive(Clone, Debug, Default)]
pub struct Shelf {
    /// The number of the first chunk.
    pub first: u64,
    /// The chunks.
    pub chunks: VecDeque<Stored>,
}

impl Shelf {
    /// How far its last chunk has been filled, if that is in memory.
    pub fn live_end(&self) -> Option<Position> {
        let Stored::Memory(live) = self.chunks.back()? else {
            return None;
        };
        Some(Position {
            chunk: self.first + self.chunks.len() as u64 - 1,
            word: Decoder::default().decode(live.words(), &mut |_: Event<'_>| {}) as u64,
        })
    }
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
        sink: &mut impl Sink,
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
            let count = self.decoder.decode(words.unwrap_or_default(), sink);
            self.position.word += count as u64;
            sink.chunk_read(count);
        }
        Ok(())
    }
}
