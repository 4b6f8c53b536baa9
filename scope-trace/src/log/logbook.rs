//! All that a recording holds: the log of each thread, and the ledger.

use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::digest::Digest;
use super::ledger::Ledger;
use super::note::Note;
use super::shelf::{Position, Shelf};
use super::thread_log::Log;
use crate::ids::RegionId;
use crate::os::Latch;
use crate::sync::{Mutex, Unpoisoned};
use crate::tree::Stats;

/// A running session fills one, and recovery rebuilds one from a journal.
///
/// Whoever needs both takes the ledger before a log's locks.
#[derive(Debug, Default)]
pub struct Logbook {
    /// Tells it from the recordings of other processes.
    pub id: u64,
    /// The calls that were made and could not be recorded.
    pub dropped: AtomicU64,
    /// Reach it through [`ledger`](Self::ledger).
    pub ledger: Latch<Ledger>,
    logs: Mutex<Vec<Arc<Log>>>,
    is_summary: AtomicBool,
}

impl Logbook {
    /// An empty one.
    pub fn new(id: u64) -> Self {
        Self {
            id,
            ..Self::default()
        }
    }

    /// From now on it keeps the sums, and not the single calls.
    pub fn summarise(&self) {
        self.is_summary.store(true, Relaxed);
    }

    pub(super) fn is_summary(&self) -> bool {
        self.is_summary.load(Relaxed)
    }

    /// Lends out the ledger.
    #[inline]
    pub fn ledger<T>(&self, work: impl FnOnce(&mut Ledger) -> T) -> T {
        work(&mut self.ledger.write())
    }

    /// Returns the index of the new log, if there is memory for it.
    pub fn add_log(&self, log: Log) -> Option<usize> {
        let mut logs = self.logs.lock().unpoisoned();
        logs.try_reserve(1).ok()?;
        logs.push(Arc::new(log));
        Some(logs.len() - 1)
    }

    /// The log that [`add_log`](Self::add_log) gave this index.
    pub fn log(&self, index: usize) -> Arc<Log> {
        Arc::clone(&self.logs.lock().unpoisoned()[index])
    }

    /// Each log in turn, with no lock held in between.
    pub fn each_log(&self) -> impl Iterator<Item = Arc<Log>> {
        let count = self.logs.lock().unpoisoned().len();
        (0..count).map(|index| self.log(index))
    }

    /// Lends out the digest of `log`, up to date.
    pub fn digest<T>(
        &self,
        log: &Log,
        then: impl FnOnce(&mut Digest, Shelf) -> T,
    ) -> io::Result<T> {
        if self.is_summary() {
            log.digest(Position::END, self.ledger.read().spans(), then)
        } else {
            log.digest(Position::END, &[], then)
        }
    }

    /// Adds up what `log` holds, and frees the chunks behind the sums.
    pub fn fold(&self, log: &Log) {
        // Only a journal can fail to be read, and then its chunks take no memory.
        let _ = self.digest(log, |digest, _| digest.release_calls());
    }

    /// Forgets the calls and frames that have ended.
    pub fn reset(&self) -> io::Result<()> {
        // The frames get new numbers, so no thread may fold by the old ones once it is reset.
        let mut ledger = self.ledger.write();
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
        Ok(())
    }

    /// The completed calls of a region on all threads, and how many more are open.
    pub fn stats(&self, region: u32) -> (Stats, u64) {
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
                .filter(|c| c.region == RegionId(region))
                .count();
        });
        (stats, open as u64)
    }

    /// The region of each open call, thread by thread, outermost first.
    pub fn open_regions(&self) -> Vec<u32> {
        let mut regions = Vec::new();
        self.each_digest(|d| regions.extend(d.nesting.open_calls().iter().map(|c| c.region.0)));
        regions
    }

    /// A journal that cannot be read is passed over here; the next flush reports it.
    fn each_digest(&self, mut visit: impl FnMut(&Digest)) {
        for log in self.each_log() {
            let _ = self.digest(&log, |digest, _| visit(digest));
        }
    }
}
