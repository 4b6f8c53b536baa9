//! All that a recording holds: the log of each thread, and the ledger.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};
use std::{fmt, io};

use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::ended::EndedThreads;
use super::ledger::Ledger;
use super::note::Note;
use super::shelf::{Position, Shelf};
use super::thread_log::Log;
use super::watch::Watch;
use crate::ids::RegionId;
use crate::os::Latch;
use crate::side::Sample;
use crate::sync::{Mutex, Unpoisoned};
use crate::tree::{CallTree, Stats};

/// Holds the samples that have been taken and are not in a log yet.
pub trait SampleInbox: fmt::Debug + Send + Sync {
    /// Hands over those of one thread, in order of time.
    fn take(&self, native_id: u64, book: &Logbook) -> Vec<Sample>;
}

/// A running session fills one, and recovery rebuilds one from a journal.
///
/// Locks are taken in this order: `readers`, the ledger, a log's.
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
    readers: Mutex<Readers>,
    revivals: AtomicU64,
}

/// What the operations that a program may ask for in each step remember of the last time.
#[derive(Debug, Default)]
struct Readers {
    ended: EndedThreads,
    /// The logs that may have grown since the last reset.
    to_reset: Watch,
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

    /// The same, for a writer. A thread that has closed its log may come back to it.
    pub fn open_log(&self, index: usize) -> Arc<Log> {
        let log = self.log(index);
        self.count_revival(log.stage.reopen());
        log
    }

    fn count_revival(&self, is_one: bool) {
        if is_one {
            self.revivals.fetch_add(1, SeqCst);
        }
    }

    /// How often a log has changed that a reader was done with.
    pub(super) fn revivals(&self) -> u64 {
        self.revivals.load(SeqCst)
    }

    pub(super) fn log_count(&self) -> usize {
        self.logs.lock().unpoisoned().len()
    }

    /// Each log in turn, with no lock held in between.
    pub fn each_log(&self) -> impl Iterator<Item = Arc<Log>> {
        (0..self.log_count()).map(|index| self.log(index))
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
        let own = self.own_log(about.thread.native_id);
        match &own {
            Some(own) => self.fold(own),
            None => _ = about.digest_with_samples(Position::END, &[], &take(), |_, _| ()),
        }
        self.count_revival(own.as_deref().unwrap_or(about).stage.disturb());
    }

    /// Adds up what `log` holds, and frees the chunks behind the sums.
    pub fn fold(&self, log: &Log) {
        // Only a journal can fail to be read, and then its chunks take no memory.
        let _ = self.digest(log, |digest, _| digest.release_calls());
    }

    /// Forgets the calls and frames that have ended.
    pub fn reset(&self) -> io::Result<()> {
        let Readers { ended, to_reset } = &mut *self.readers.lock().unpoisoned();
        ended.reset();
        // The frames get new numbers, so no thread may fold by the old ones once it is reset.
        let mut ledger = self.ledger.write();
        let (mut positions, mut outcome) = (Vec::new(), Ok(()));
        to_reset.restart_after(self.revivals());
        to_reset.visit(self.log_count(), |index, _| {
            let log = self.log(index);
            let is_closed = log.stage.retire();
            let reset = log.digest(Position::END, &[], |digest, _| {
                digest.reset();
                positions.push((index as u32, digest.position()));
            });
            reset.map_err(|error| outcome = Err(error)).is_ok() && is_closed
        });
        ledger.discard_ended_frames();
        ledger.accounts.threads.clear();
        ledger.note(|| Note::Reset { positions });
        self.dropped.store(0, Relaxed);
        outcome
    }

    /// The completed calls of a region on all threads, and how many more are open.
    pub fn stats(&self, region: u32) -> (Stats, u64) {
        let in_tree = |tree: &CallTree, stats: &mut Stats| {
            let nodes = tree.nodes().iter().filter(|node| node.region == region);
            nodes.for_each(|node| stats.add(&node.stats));
        };
        let (mut stats, mut open) = (Stats::default(), 0);
        let live = |_, digest: &Digest| {
            in_tree(digest.nesting.tree(), &mut stats);
            let calls = digest.nesting.open_calls().iter();
            open += calls.filter(|it| it.region == RegionId(region)).count() as u64;
        };
        let (rest, left_open) = self.live_digests(live, |ended| {
            let mut stats = Stats::default();
            in_tree(&ended.tree, &mut stats);
            (stats, ended.open.get(&region).copied().unwrap_or(0))
        });
        stats.add(&rest);
        (stats, open + left_open)
    }

    /// Trees that hold all the completed calls between them, and how many threads made those.
    pub(crate) fn trees(&self) -> (Vec<CallTree>, usize) {
        let mut trees = Vec::new();
        let live = |_, digest: &Digest| trees.push(digest.nesting.tree().pruned());
        let (rest, busy) = self.live_digests(live, |ended| (ended.tree.clone(), ended.busy));
        trees.retain(|tree| !tree.nodes().is_empty());
        let busy = busy + trees.len();
        trees.push(rest);
        (trees, busy)
    }

    /// The region of each open call, thread by thread, outermost first.
    pub fn open_regions(&self) -> Vec<u32> {
        let mut regions = Vec::new();
        for log in self.each_log() {
            let _ = self.digest(&log, |digest, _| {
                regions.extend(digest.nesting.open_calls().iter().map(|it| it.region.0));
            });
        }
        regions
    }

    /// Visits the digest of each log that can still grow, with its index, and then lends out the
    /// sums of the others. A journal that cannot be read is passed over; the next flush reports it.
    pub(super) fn live_digests<T>(
        &self,
        mut visit: impl FnMut(usize, &Digest),
        then: impl FnOnce(&EndedThreads) -> T,
    ) -> T {
        let ended = &mut self.readers.lock().unpoisoned().ended;
        let mut watch = std::mem::take(&mut ended.watch);
        if watch.restart_after(self.revivals()) {
            *ended = EndedThreads::default();
        }
        watch.visit(self.log_count(), |index, can_leave| {
            let log = self.log(index);
            let is_closed = can_leave && log.stage.retire();
            let is_added = self.digest(&log, |digest, _| {
                let is_added = is_closed && ended.add(digest);
                if !is_added {
                    visit(index, digest);
                }
                is_added
            });
            is_added.unwrap_or(false)
        });
        ended.watch = watch;
        then(ended)
    }
}
