//! All that a recording holds: the log of each thread, and the ledger.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::{fmt, io};

use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::ledger::Ledger;
use super::note::Note;
use super::shelf::{Position, Shelf};
use super::thread_log::Log;
use crate::ids::RegionId;
use crate::os::Latch;
use crate::side::Sample;
use crate::sync::{Mutex, Unpoisoned};
use crate::tree::Stats;

/// Holds the samples that have been taken and are not in a log yet.
pub trait SampleInbox: fmt::Debug + Send + Sync {
    /// Hands over those of one thread, in order of time.
    fn take(&self, native_id: u64, book: &Logbook) -> Vec<Sample>;
}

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
    /// By native id, the log that each thread writes itself. Others may write logs about it.
    own_logs: Mutex<FxHashMap<u64, Arc<Log>>>,
    is_summary: AtomicBool,
    sample_inbox: Mutex<Option<Weak<dyn SampleInbox>>>,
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

    /// Whether it keeps only sums.
    pub fn is_summary(&self) -> bool {
        self.is_summary.load(Relaxed)
    }

    /// Lends out the ledger.
    #[inline]
    pub fn ledger<T>(&self, work: impl FnOnce(&mut Ledger) -> T) -> T {
        work(&mut self.ledger.write())
    }

    /// Adds a thread's own log. Returns its index, if there is memory for it.
    pub fn add_log(&self, log: Log) -> Option<usize> {
        let mut own_logs = self.own_logs.lock().unpoisoned();
        own_logs.try_reserve(1).ok()?;
        let (native_id, index) = (log.thread.native_id, self.add_log_about(log)?);
        own_logs.insert(native_id, self.log(index));
        Some(index)
    }

    /// Adds a log of side data that one thread writes about another. A snapshot joins the two.
    pub fn add_log_about(&self, log: Log) -> Option<usize> {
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
        if !self.is_summary() {
            return log.digest(Position::END, &[], then);
        }
        // A summary must have a thread's samples before it lets go of the calls that they fall in.
        let native_id = log.thread.native_id;
        let inbox = self
            .sample_inbox
            .lock()
            .unpoisoned()
            .as_ref()
            .and_then(Weak::upgrade);
        let inbox = inbox.filter(|_| {
            self.own_log(native_id)
                .is_some_and(|own| std::ptr::eq(&*own, log))
        });
        let _folding = inbox.as_ref().map(|_| log.folding.lock().unpoisoned());
        let samples = inbox.map_or(Vec::new(), |inbox| inbox.take(native_id, self));
        let ledger = self.ledger.read();
        log.digest_with_samples(Position::END, ledger.spans(), &samples, then)
    }

    fn own_log(&self, native_id: u64) -> Option<Arc<Log>> {
        self.own_logs.lock().unpoisoned().get(&native_id).cloned()
    }

    /// Says where a summary gets its samples from.
    pub fn set_sample_inbox(&self, inbox: Weak<dyn SampleInbox>) {
        *self.sample_inbox.lock().unpoisoned() = Some(inbox);
    }

    /// Has a summary count the samples that `take` returns, which are of the thread that `about` is.
    pub fn fold_samples(&self, about: &Log, take: impl FnOnce() -> Vec<Sample>) {
        if let Some(own) = self.own_log(about.thread.native_id) {
            return self.fold(&own);
        }
        let _ = about.digest_with_samples(Position::END, &[], &take(), |_, _| ());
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
        ledger.accounts.threads.clear();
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
