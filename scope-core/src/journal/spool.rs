//! A journal, as the running process writes it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use scope_trace::journal::{self, notes};
use scope_trace::log::{Note, Notebook, Words};
use scope_trace::os::{self, HeldLock};
use scope_trace::output::{name_of, write_at};
use scope_trace::sync::Unpoisoned;

use crate::clock;
use crate::log::Chunk;

/// Disk space held for notes to come, so that names are still kept once the disk is full.
const SPARE_NOTE_BYTES: u64 = 64 << 10;
/// Notes that wait in memory for disk space. Beyond this they are not kept.
const MAX_UNWRITTEN_BYTES: usize = 16 << 20;
const DROPPED_INTERVAL_NS: i64 = 1_000_000;

/// Where chunks are not mapped, the notes of frames may wait this long for others. Such a file
/// system is often remote, and there each opening of a file is a round trip.
const FRAME_NOTES_WAIT_NS: i64 = 100_000_000;

/// The directory of a journal, and its `notes` file.
///
/// The file is open only while it is written. The program may close or reuse any descriptor, and
/// any thread may add a note, even one with a table of descriptors of its own.
#[derive(Debug)]
pub struct Spool {
    directory: PathBuf,
    is_mapped: bool,
    /// Nothing once it is closed.
    notes: Mutex<Option<NotesFile>>,
    thread_files: Mutex<ThreadFiles>,
}

#[derive(Debug, Default)]
struct ThreadFiles {
    count: u32,
    /// The number and the length of each that no thread is writing.
    free: Vec<(u32, u64)>,
}

#[derive(Debug)]
struct NotesFile {
    path: PathBuf,
    /// Tells readers that this process is alive.
    _lock: Option<HeldLock>,
    written_ns: i64,
    length: u64,
    allocated: u64,
    unwritten: Vec<u8>,
    /// The count of dropped calls in the file's header, where that can be mapped.
    mapped_count: Option<Chunk>,
    dropped: u64,
    dropped_written_ns: i64,
}

impl Spool {
    /// Creates the journal of the trace at `stem`.
    pub fn create(stem: &Path, recording_id: u64) -> io::Result<Self> {
        Self::create_with(stem, recording_id, os::can_map_safely)
    }

    pub(crate) fn create_with(
        stem: &Path,
        recording_id: u64,
        can_map: fn(&File) -> bool,
    ) -> io::Result<Self> {
        // The program may change its directory later.
        let directory = journal::journal_directory(&std::path::absolute(stem)?, recording_id);
        fs::create_dir(&directory)?;
        let begin = || {
            // The name `notes` makes it a journal, so the file gets it only once it is valid.
            let draft = directory.join("notes.new");
            let file = os::open(
                File::options().read(true).write(true).create_new(true),
                &draft,
            )?;
            let is_mapped = can_map(&file);
            let mut notes = NotesFile {
                _lock: HeldLock::take(&draft),
                path: draft,
                written_ns: 0,
                length: 0,
                allocated: 0,
                unwritten: notes::header(),
                mapped_count: None,
                dropped: 0,
                dropped_written_ns: 0,
            };
            notes.add(&Note::Began {
                recording_id,
                is_mapped,
            });
            notes.write()?;
            if is_mapped {
                notes.mapped_count = Some(map_dropped(&file)?);
            }
            let draft = std::mem::replace(&mut notes.path, directory.join(notes::FILE));
            fs::rename(draft, &notes.path)?;
            Ok((is_mapped, Mutex::new(Some(notes))))
        };
        let (is_mapped, notes) =
            begin().inspect_err(|_: &io::Error| _ = fs::remove_dir_all(&directory))?;
        Ok(Self {
            directory,
            is_mapped,
            notes,
            thread_files: Mutex::default(),
        })
    }

    /// Whether chunks are mapped files, which lose nothing, or are written out when full.
    pub fn is_mapped(&self) -> bool {
        self.is_mapped
    }

    /// Where its files are.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Says which trace a recovery should write.
    pub fn set_output(&self, prefix: &Path, rank: u32) {
        let name = name_of(prefix).to_string_lossy().into_owned();
        self.note(&Note::Output { name, rank });
    }

    /// The number and the length of a file for one thread's chunks: an ended thread's, or a new one.
    pub(super) fn take_file(&self) -> (u32, u64) {
        let mut files = self.thread_files.lock().unpoisoned();
        files.free.pop().unwrap_or_else(|| {
            files.count += 1;
            (files.count - 1, 0)
        })
    }

    /// Lets a later thread go on with a file.
    pub(super) fn give_back_file(&self, number: u32, length: u64) {
        let free = &mut self.thread_files.lock().unpoisoned().free;
        if free.try_reserve(1).is_ok() {
            free.push((number, length));
        }
    }

    /// Raises the count of dropped calls, or with 0 clears it.
    pub(crate) fn set_dropped(&self, count: u64) {
        if let Some(notes) = &mut *self.notes.lock().unpoisoned()
            && (count == 0 || count > notes.dropped)
        {
            notes.set_dropped(count);
        }
    }

    /// Writes the notes that are waiting.
    pub(crate) fn catch_up(&self) {
        if let Some(notes) = &mut *self.notes.lock().unpoisoned()
            && !notes.unwritten.is_empty()
        {
            let _ = notes.write();
        }
    }

    /// Closes the notes, after which the journal counts as abandoned.
    pub fn close(&self) {
        self.catch_up();
        *self.notes.lock().unpoisoned() = None;
    }

    /// Deletes the journal.
    pub fn remove(&self) {
        // On NFS, a directory cannot be removed while a file that was in it is open.
        self.close();
        let _ = journal::remove(&self.directory);
    }
}

impl Notebook for Spool {
    /// A note that cannot be written now goes out with the next.
    fn note(&self, note: &Note) {
        if let Some(notes) = &mut *self.notes.lock().unpoisoned() {
            notes.add(note);
            let is_of_frame = matches!(
                note,
                Note::FrameBegan { .. } | Note::FrameValue { .. } | Note::FrameEnded { .. }
            );
            let is_early = clock::now_ns() - notes.written_ns < FRAME_NOTES_WAIT_NS;
            if self.is_mapped || !is_of_frame || !is_early {
                let _ = notes.write();
            }
        }
    }
}

/// Maps the count of dropped calls, as a chunk of one word that follows the version.
fn map_dropped(file: &File) -> io::Result<Chunk> {
    Chunk::in_file(file, notes::DROPPED_OFFSET - 8, 2, notes::VERSION.to_le())
}

impl NotesFile {
    /// Calls are dropped by the million, so where it takes a write, that is once a millisecond.
    fn set_dropped(&mut self, count: u64) {
        self.dropped = count;
        if let Some(mapped) = &self.mapped_count {
            return mapped.words()[0].store(count.to_le(), Relaxed);
        }
        let now = clock::now_ns();
        if count == 0 || now - self.dropped_written_ns >= DROPPED_INTERVAL_NS {
            self.dropped_written_ns = now;
            let write = |file| write_at(&file, notes::DROPPED_OFFSET, &count.to_le_bytes());
            let _ = self.open().and_then(write);
        }
    }

    fn open(&self) -> io::Result<File> {
        os::open(File::options().write(true), &self.path)
    }

    fn add(&mut self, note: &Note) {
        if self.unwritten.len() < MAX_UNWRITTEN_BYTES {
            notes::put(note, &mut self.unwritten);
        }
    }

    fn write(&mut self) -> io::Result<()> {
        let file = self.open()?;
        self.written_ns = clock::now_ns();
        let end = self.length + self.unwritten.len() as u64;
        if self.allocated < end + SPARE_NOTE_BYTES / 2
            && os::preallocate(&file, self.length..end + SPARE_NOTE_BYTES).is_ok()
        {
            self.allocated = end + SPARE_NOTE_BYTES;
        }
        write_at(&file, self.length, &self.unwritten)?;
        self.length = end;
        self.unwritten.clear();
        Ok(())
    }
}
