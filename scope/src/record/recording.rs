//! All that one session has recorded.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::chunk::Budget;
use super::digest::Digest;
use super::journal::{Note, Spool, tail};
use super::ledger::Ledger;
use super::log::{Log, Position, Shelf};
use super::sync::{Mutex, RwLock, Unpoisoned};
use crate::analysis::Stats;
use crate::clock::Clock;
use crate::trace::ThreadInfo;

/// What becomes of a chunk once it is full.
#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// It stays in memory, while all chunks take no more than `limit` bytes.
    Memory { limit: usize },
    /// It is folded into the digest and freed.
    Summary,
    /// It lives on in a file.
    Journal(Arc<Spool>),
}

/// Whoever needs both takes `ledger` before a log's locks.
#[derive(Debug)]
pub(crate) struct Recording {
    /// Tells it from the other recordings of this process. Never 0.
    pub(crate) epoch: u64,
    /// Tells it from those of other processes.
    pub(crate) id: u64,
    pub(super) clock: &'static Clock,
    pub(super) budget: Arc<Budget>,
    pub(super) ledger: RwLock<Ledger>,
    pub(super) dropped: AtomicU64,
    pub(super) logs: Mutex<Vec<Arc<Log>>>,
    storage: RwLock<Storage>,
}

impl Recording {
    /// An empty recording in memory.
    pub(crate) fn new(id: u64, clock: &'static Clock) -> Self {
        static NEXT_EPOCH: AtomicU64 = AtomicU64::new(1);
        Self {
            epoch: NEXT_EPOCH.fetch_add(1, Relaxed),
            id,
            clock,
            budget: Arc::default(),
            ledger: RwLock::default(),
            dropped: AtomicU64::new(0),
            logs: Mutex::default(),
            storage: RwLock::new(Storage::Memory { limit: usize::MAX }),
        }
    }

    pub(crate) fn storage(&self) -> Storage {
        self.storage.read().unpoisoned().clone()
    }

    /// Each thread follows at its next anchor, and brings along what it has recorded.
    pub(crate) fn set_storage(&self, storage: Storage) {
        if let Storage::Journal(spool) = &storage {
            self.ledger(|ledger| ledger.follow(Arc::clone(spool)));
        }
        *self.storage.write().unpoisoned() = storage;
    }

    pub(super) fn is_summary(&self) -> bool {
        matches!(*self.storage.read().unpoisoned(), Storage::Summary)
    }

    #[inline]
    pub(crate) fn ledger<T>(&self, work: impl FnOnce(&mut Ledger) -> T) -> T {
        work(&mut self.ledger.write().unpoisoned())
    }

    /// Returns the index of the new log, if there is memory for it.
    pub(super) fn add_log(&self, thread: ThreadInfo) -> Option<usize> {
        let mut logs = self.logs.lock().unpoisoned();
        logs.try_reserve(1).ok()?;
        logs.push(Arc::new(Log::new(thread, Shelf::default())));
        Some(logs.len() - 1)
    }

    pub(super) fn log(&self, index: usize) -> Arc<Log> {
        Arc::clone(&self.logs.lock().unpoisoned()[index])
    }

    /// Each log in turn, with no lock held in between.
    pub(super) fn each_log(&self) -> impl Iterator<Item = Arc<Log>> {
        let count = self.logs.lock().unpoisoned().len();
        (0..count).map(|index| self.log(index))
    }

    pub(super) fn count_dropped(&self) {
        let dropped = self.dropped.fetch_add(1, Relaxed) + 1;
        if let Storage::Journal(spool) = &*self.storage.read().unpoisoned() {
            spool.set_dropped(dropped);
        }
    }

    /// Lends out the digest of `log`, up to date.
    pub(super) fn digest<T>(
        &self,
        log: &Log,
        then: impl FnOnce(&mut Digest, Shelf) -> T,
    ) -> io::Result<T> {
        if self.is_summary() {
            log.digest(Position::END, self.ledger.read().unpoisoned().spans(), then)
        } else {
            log.digest(Position::END, &[], then)
        }
    }

    /// Adds up what `log` holds, and frees the chunks behind the sums.
    pub(super) fn fold(&self, log: &Log) {
        // Only a journal can fail to be read, and then its chunks take no memory.
        let _ = self.digest(log, |digest, _| digest.release_calls());
    }

    /// Frees the calls of a finished session. Their statistics stay.
    pub(crate) fn release_calls(&self) {
        for log in self.each_log() {
            self.fold(&log);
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
    pub(crate) fn update_journal(&self) {
        if let Storage::Journal(spool) = self.storage()
            && !spool.is_mapped()
        {
            for (index, log) in self.each_log().enumerate() {
                let _ = self.digest(&log, |digest, shelf| {
                    tail::write(spool.directory(), index, &shelf, digest.position())
                });
            }
        }
    }

    /// Forgets the calls and frames that have ended.
    pub(crate) fn reset(&self) -> io::Result<()> {
        // The frames get new numbers, so no thread may fold by the old ones once it is reset.
        let mut ledger = self.ledger.write().unpoisoned();
        let mut positions = Vec::new();
        for log in self.each_log() {
            positions.push(log.digest(Position::END, &[], |digest, _| {
                digest.reset();
                digest.position()
            })?);
        }
        ledger.discard_ended_frames();
        ledger.note(|| Note::Reset { positions });
        self.dropped.store(0, Relaxed);
        if let Storage::Journal(spool) = self.storage() {
            spool.set_dropped(0);
        }
        Ok(())
    }

    /// The completed calls of a region on all threads, and how many more are open.
    pub(crate) fn stats(&self, region: u32) -> (Stats, u64) {
        let (mut stats, mut open) = (Stats::default(), 0);
        self.each_digest(|digest| {
            let nodes = digest.nesting.tree().nodes().iter();
            nodes
                .filter(|node| node.region == region)
                .for_each(|node| stats.add(&node.stats));
            open += digest
                .nesting
                .open_calls()
                .iter()
                .filter(|c| c.region == region)
                .count();
        });
        (stats, open as u64)
    }

    /// The region of each open call, thread by thread, outermost first.
    pub(crate) fn open_regions(&self) -> Vec<u32> {
        let mut regions = Vec::new();
        self.each_digest(|d| regions.extend(d.nesting.open_calls().iter().map(|c| c.region)));
        regions
    }

    /// A journal that cannot be read is passed over here; the next flush reports it.
    fn each_digest(&self, mut visit: impl FnMut(&Digest)) {
        for log in self.each_log() {
            let _ = self.digest(&log, |digest, _| visit(digest));
        }
    }
}
