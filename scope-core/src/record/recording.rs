//! All that one session has recorded.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use scope_trace::journal::tail;
use scope_trace::log::Logbook;
use scope_trace::sync::{RwLock, Unpoisoned};

use super::counting::Counters;
use crate::clock::Clock;
use crate::journal::Spool;
use crate::log::Budget;

/// What becomes of a chunk once it is full.
#[derive(Clone, Debug)]
pub enum Storage {
    /// It stays in memory, while all chunks take no more than `limit` bytes.
    Memory { limit: usize },
    /// It is folded into the digest and freed.
    Summary,
    /// It lives on in a file.
    Journal(Arc<Spool>),
}

/// Hears of each thread that has recorded, before the kernel forgets it.
pub trait ThreadWatcher: fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The calling thread is ending. It runs unrecorded, and may say so more than once.
    fn thread_ends(&self, book: &Logbook);
}

/// What has been recorded, and where more goes.
#[derive(Debug)]
pub struct Recording {
    /// Tells it from the other recordings of this process. Never 0.
    pub epoch: u64,
    pub book: Logbook,
    /// What is read at each call. A thread that is recording already follows at its next anchor.
    pub counters: OnceLock<Option<Arc<dyn Counters>>>,
    pub watcher: OnceLock<Arc<dyn ThreadWatcher>>,
    pub(super) clock: &'static Clock,
    pub(super) budget: Arc<Budget>,
    storage: RwLock<Storage>,
}

impl Recording {
    /// An empty recording in memory.
    pub fn new(id: u64, clock: &'static Clock) -> Self {
        static NEXT_EPOCH: AtomicU64 = AtomicU64::new(1);
        Self {
            epoch: NEXT_EPOCH.fetch_add(1, Relaxed),
            book: Logbook::new(id),
            counters: OnceLock::new(),
            watcher: OnceLock::new(),
            clock,
            budget: Arc::default(),
            storage: RwLock::new(Storage::Memory { limit: usize::MAX }),
        }
    }

    pub fn storage(&self) -> Storage {
        self.storage.read().unpoisoned().clone()
    }

    /// Each thread follows at its next anchor, and brings along what it has recorded.
    pub fn set_storage(&self, storage: Storage) {
        match &storage {
            Storage::Journal(spool) => self.book.ledger(|it| it.follow(Arc::clone(spool) as _)),
            Storage::Summary => self.book.summarise(),
            Storage::Memory { .. } => {}
        }
        *self.storage.write().unpoisoned() = storage;
    }

    pub(super) fn counters(&self) -> Option<&Arc<dyn Counters>> {
        self.counters.get()?.as_ref()
    }

    pub(super) fn thread_ends(&self) {
        if let Some(watcher) = self.watcher.get() {
            watcher.thread_ends(&self.book);
        }
    }

    pub(super) fn count_dropped(&self, calls: u64) {
        let dropped = self.book.dropped.fetch_add(calls, Relaxed) + calls;
        if let Storage::Journal(spool) = &*self.storage.read().unpoisoned() {
            spool.set_dropped(dropped);
        }
    }

    /// Frees the calls of a finished session. Their statistics stay.
    pub fn release_calls(&self) {
        for log in self.book.each_log() {
            self.book.fold(&log);
            // A mapped chunk would keep the whole of its deleted file on the disk.
            if let Storage::Journal(_) = self.storage() {
                let mut shelf = log.shelf.lock().unpoisoned();
                shelf.first += shelf.chunks.len() as u64;
                shelf.chunks.clear();
            }
        }
    }

    /// Gives a journal that is not mapped the calls that are only in memory, so that it is not
    /// behind a snapshot taken before. If that fails, `recover` notices and keeps the snapshot.
    pub fn update_journal(&self) {
        if let Storage::Journal(spool) = self.storage()
            && !spool.is_mapped()
        {
            spool.catch_up();
            for (index, log) in self.book.each_log().enumerate() {
                let _ = self.book.digest(&log, |digest, shelf| {
                    tail::write(spool.directory(), index, &shelf, digest.position())
                });
            }
        }
    }

    /// Forgets the calls and frames that have ended.
    pub fn reset(&self) -> io::Result<()> {
        self.book.reset()?;
        if let Storage::Journal(spool) = self.storage() {
            spool.set_dropped(0);
        }
        Ok(())
    }
}
