//! Moves one log's chunks to a file of the journal.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use scope_trace::journal::thread_file::{HUGE_PAGE, encode, path};
use scope_trace::log::event::word;
use scope_trace::log::{Log, Note, Notebook, Segment, Stored};
use scope_trace::os;
use scope_trace::output::write_at;
use scope_trace::sync::{AtomicU64, Unpoisoned};

use super::spool::Spool;
use crate::clock;
use crate::log::{Chunk, Cursor, HUGE_WORDS};

/// The first mapped chunk, with its header, is a page.
const FIRST_MAPPED_WORDS: usize = 512;
/// How long to leave a full disk alone.
const RETRY_NS: i64 = 10_000_000;
/// Where chunks are not mapped, one is written out at this age even if it is not full.
const WRITE_OUT_NS: i64 = 1_000_000_000;

/// The file is open only for a moment at a time, so that many threads do not use up the
/// program's descriptors.
pub(crate) struct ThreadFile {
    spool: Arc<Spool>,
    log: Arc<Log>,
    number: u32,
    path: Arc<Path>,
    /// Where the next chunk goes.
    length: u64,
    /// The place of the live chunk, if it is mapped.
    live: Option<Segment>,
    changed_ns: i64,
    retry_ns: i64,
}

impl ThreadFile {
    pub(crate) fn new(spool: Arc<Spool>, index: usize, log: Arc<Log>) -> Self {
        let (number, length) = spool.take_file();
        spool.note(&Note::Thread {
            index: index as u32,
            info: log.thread.clone(),
            file: number,
            offset: length,
        });
        let path = Arc::from(path(spool.directory(), number));
        Self {
            spool,
            log,
            number,
            path,
            length,
            live: None,
            changed_ns: 0,
            retry_ns: 0,
        }
    }

    /// Whether the live chunk should be replaced before it is full.
    pub(crate) fn is_due(&self) -> bool {
        if self.spool.is_mapped() {
            self.live.is_none()
        } else {
            clock::now_ns() - self.changed_ns > WRITE_OUT_NS
        }
    }

    /// Whether the disk refused a chunk only a moment ago.
    pub(crate) fn is_resting(&self) -> bool {
        clock::now_ns() < self.retry_ns
    }

    /// Seals the live chunk, and maps the next, of about `words`.
    pub(crate) fn map(&mut self, cursor: &Cursor, words: usize) -> Option<Chunk> {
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
    pub(crate) fn write_out(&mut self, cursor: &Cursor) -> bool {
        self.attempt(|this| this.seal(cursor.used())).is_some()
    }

    /// Seals the live chunk, of `used` words, and leaves the file to a later thread.
    pub(crate) fn close(&mut self, used: usize) {
        // What cannot be written stays in memory, where a snapshot still finds it. Some of it may
        // be in the file by then, where the next thread's chunks would not cover it.
        if self.seal(used).is_ok() {
            self.spool.give_back_file(self.number, self.length);
        }
    }

    /// Has the shelf refer to the file for all its chunks. The live one has `used` words, and
    /// must get no more.
    fn seal(&mut self, used: usize) -> io::Result<()> {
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
        self.spool.catch_up();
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
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        os::open(&options, &self.path)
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
