//! A `thread<N>` file of a journal: one log's chunks, in the writer's byte order.
//!
//! Each chunk follows a word that has its number in the high half, and its length in words in
//! the low half. A chunk follows the one before at once, or else at the next multiple of 2 MiB.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Note, Spool};
use crate::record::chunk::{Chunk, HUGE_PAGE, HUGE_WORDS};
use crate::record::cursor::Cursor;
use crate::record::event::word;
use crate::record::log::{Log, Shelf, Stored};
use crate::record::sync::{AtomicU64, Unpoisoned};
use crate::trace::output::write_at;
use crate::{clock, os};

/// The first mapped chunk, with its header, is a page.
const FIRST_MAPPED_WORDS: usize = 512;
/// No chunk is longer than this, so a header that says so is damaged.
const MAX_WORDS: usize = 1 << 20;
/// How long to leave a full disk alone.
const RETRY_NS: i64 = 10_000_000;
/// Where chunks are not mapped, one is written out at this age even if it is not full.
const WRITE_OUT_NS: i64 = 1_000_000_000;

pub(super) fn path(directory: &Path, index: usize) -> PathBuf {
    directory.join(format!("thread{index}"))
}

/// A chunk that is in a file.
#[derive(Clone, Debug)]
pub(in crate::record) struct Segment {
    path: Arc<Path>,
    offset: u64,
    pub(in crate::record) words: usize,
}

impl Segment {
    pub(in crate::record) fn read<'a>(
        &self,
        words: &'a mut Vec<AtomicU64>,
    ) -> io::Result<&'a [AtomicU64]> {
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

/// Finds the chunks of a file that another process wrote, or is still writing. A file that was
/// never created has none.
pub(super) fn read_shelf(path: &Path) -> io::Result<Shelf> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Shelf::default()),
        file => file?,
    };
    let path = Arc::<Path>::from(path);
    let (length, mut offset, mut shelf) = (file.metadata()?.len(), 0, Shelf::default());
    while offset + 8 <= length {
        let mut header = [0; 8];
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut header)?;
        let header = u64::from_ne_bytes(header);
        if header == 0 && offset % HUGE_PAGE as u64 != 0 {
            offset = offset.next_multiple_of(HUGE_PAGE as u64);
            continue;
        }
        let (number, words) = (header >> 32, header as u32 as usize);
        if shelf.chunks.is_empty() {
            shelf.first = number;
        }
        if !(1..=MAX_WORDS).contains(&words) || number != shelf.first + shelf.chunks.len() as u64 {
            break;
        }
        offset += 8;
        // The process may have died while it wrote this chunk.
        let words = words.min((length - offset) as usize / 8);
        shelf.chunks.push_back(Stored::Journal(Segment {
            path: Arc::clone(&path),
            offset,
            words,
        }));
        offset += 8 * words as u64;
    }
    Ok(shelf)
}

/// A chunk with its header.
pub(super) fn encode(number: u64, words: &[AtomicU64]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(8 + 8 * words.len())?;
    bytes.extend(word(number as u32, words.len() as u32).to_ne_bytes());
    words
        .iter()
        .for_each(|word| bytes.extend(word.load(Relaxed).to_ne_bytes()));
    Ok(bytes)
}

/// Moves one log's chunks to its file. The file is open only for a moment at a time, so that
/// many threads do not use up the program's descriptors.
pub(in crate::record) struct ThreadFile {
    spool: Arc<Spool>,
    log: Arc<Log>,
    path: Arc<Path>,
    /// Where the next chunk goes.
    length: u64,
    /// The place of the live chunk, if it is mapped.
    live: Option<Segment>,
    changed_ns: i64,
    retry_ns: i64,
}

impl ThreadFile {
    pub(in crate::record) fn new(spool: Arc<Spool>, index: usize, log: Arc<Log>) -> Self {
        spool.note(&Note::Thread {
            index: index as u32,
            info: log.thread.clone(),
        });
        let path = Arc::from(path(spool.directory(), index));
        // A thread that records as it ends comes back to a file that it has written before.
        let shelf = read_shelf(&path).unwrap_or_default();
        let length = match shelf.chunks.back() {
            Some(Stored::Journal(last)) => last.offset + 8 * last.words as u64,
            _ => 0,
        };
        Self {
            spool,
            log,
            path,
            length,
            live: None,
            changed_ns: 0,
            retry_ns: 0,
        }
    }

    /// Whether the live chunk should be replaced before it is full.
    pub(in crate::record) fn is_due(&self) -> bool {
        if self.spool.is_mapped() {
            self.live.is_none()
        } else {
            clock::now_ns() - self.changed_ns > WRITE_OUT_NS
        }
    }

    /// Whether the disk refused a chunk only a moment ago.
    pub(in crate::record) fn is_resting(&self) -> bool {
        clock::now_ns() < self.retry_ns
    }

    /// Seals the live chunk, and maps the next, of about `words`.
    pub(in crate::record) fn map(&mut self, cursor: &Cursor, words: usize) -> Option<Chunk> {
        let words = words.next_power_of_two().max(FIRST_MAPPED_WORDS);
        self.attempt(|this| {
            if this.live.is_none() {
                // What was recorded before the journal began goes first.
                this.seal(cursor.used())?;
                cursor.set_chunk(None);
            }
            // Only an aligned chunk can be one huge page, which costs a third as much to fill.
            let alignment = if words == HUGE_WORDS {
                HUGE_PAGE as u64
            } else {
                8
            };
            let (file, offset) = (this.open()?, this.length.next_multiple_of(alignment));
            os::preallocate(&file, offset..offset + 8 * words as u64)?;
            let chunk = Chunk::in_file(&file, offset, words, this.header(words - 1))?;
            this.seal(cursor.used())?;
            this.length = offset;
            this.live = Some(this.add_segment(words - 1));
            Ok(chunk)
        })
    }

    /// Seals the live chunk, which is in memory. Returns whether that worked.
    pub(in crate::record) fn write_out(&mut self, cursor: &Cursor) -> bool {
        self.attempt(|this| this.seal(cursor.used())).is_some()
    }

    /// Has the shelf refer to the file for all its chunks. The live one has `used` words, and
    /// must get no more.
    pub(in crate::record) fn seal(&mut self, used: usize) -> io::Result<()> {
        loop {
            let (number, chunk, is_live) = {
                let shelf = self.log.shelf.lock().unpoisoned();
                let in_memory = |stored: &&Stored| matches!(stored, Stored::Memory(_));
                let count = shelf.chunks.iter().rev().take_while(in_memory).count();
                let index = shelf.chunks.len() - count;
                let Some(Stored::Memory(chunk)) = shelf.chunks.get(index) else {
                    return Ok(());
                };
                (shelf.first + index as u64, Arc::clone(chunk), count == 1)
            };
            let segment = match self.live.take() {
                Some(segment) => segment,
                None if is_live && used > 0 => self.write(number, &chunk.words()[..used])?,
                None => self.write(number, chunk.words())?,
            };
            let mut shelf = self.log.shelf.lock().unpoisoned();
            if let Some(index) = number.checked_sub(shelf.first) {
                shelf.chunks[index as usize] = Stored::Journal(segment);
            }
        }
    }

    fn write(&mut self, number: u64, words: &[AtomicU64]) -> io::Result<Segment> {
        write_at(&self.open()?, self.length, &encode(number, words)?)?;
        Ok(self.add_segment(words.len()))
    }

    /// The header of the chunk after the shelf's last.
    fn header(&self, words: usize) -> u64 {
        let shelf = self.log.shelf.lock().unpoisoned();
        word(
            (shelf.first + shelf.chunks.len() as u64) as u32,
            words as u32,
        )
    }

    fn add_segment(&mut self, words: usize) -> Segment {
        let offset = self.length + 8;
        self.length = offset + 8 * words as u64;
        Segment {
            path: Arc::clone(&self.path),
            offset,
            words,
        }
    }

    fn open(&self) -> io::Result<File> {
        File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.path)
    }

    fn attempt<T>(&mut self, change: impl FnOnce(&mut Self) -> io::Result<T>) -> Option<T> {
        let now = clock::now_ns();
        let result = change(self).ok();
        match result {
            Some(_) => self.changed_ns = now,
            None => self.retry_ns = now + RETRY_NS,
        }
        result
    }
}
