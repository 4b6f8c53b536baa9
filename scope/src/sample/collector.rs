//! Moves samples and times into the recording: in each of the monitor's rounds, and on whichever
//! thread is about to take a snapshot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use scope_core::clock::now_ns;
use scope_core::record::Recording;
use scope_trace::log::{Logbook, SampleInbox};
use scope_trace::side::Sample;
use scope_trace::sync::Unpoisoned;

use super::sampled::Sampled;
use super::stacks::Stacks;
use super::system::Tid;
use crate::usage::{CpuClock, process_cpu_ns};

#[derive(Debug)]
pub(super) struct Collector {
    pub(super) recording: Arc<Recording>,
    pub(super) period_ns: i64,
    pub(super) stacks: Mutex<Stacks>,
    threads: Mutex<BTreeMap<Tid, Arc<Sampled>>>,
    counts: Mutex<Counts>,
    /// The prefix of the trace, and how many of the modules have been kept beside it.
    kept: Mutex<(PathBuf, usize)>,
    /// The monitor's thread, whose CPU time is not the program's.
    monitor: Tid,
    /// Set once the program has been seen to handle the signal itself.
    pub(super) lost_signal: AtomicBool,
}

#[derive(Debug, Default)]
struct Counts {
    /// The samples that threads lost which have ended.
    lost_by_ended: u64,
    /// The samples lost and the CPU time used before the session began, or was last reset.
    before: (u64, i64),
}

impl Collector {
    pub(super) fn new(
        recording: Arc<Recording>,
        prefix: PathBuf,
        period_ns: i64,
        monitor: Tid,
    ) -> Self {
        let collector = Self {
            recording,
            period_ns,
            stacks: Mutex::default(),
            threads: Mutex::default(),
            counts: Mutex::default(),
            kept: Mutex::new((prefix, 0)),
            monitor,
            lost_signal: AtomicBool::new(false),
        };
        collector.restart_counts();
        collector
    }

    pub(super) fn add(&self, thread: &Arc<Sampled>) {
        self.threads
            .lock()
            .unpoisoned()
            .insert(thread.slot.tid, Arc::clone(thread));
    }

    /// Lets go of a thread that has ended.
    pub(super) fn remove(&self, thread: &Sampled) {
        let mut counts = self.counts.lock().unpoisoned();
        counts.lost_by_ended += thread.lost();
        self.threads.lock().unpoisoned().remove(&thread.slot.tid);
    }

    /// As [`Sampled::collect`].
    pub(super) fn collect(&self, thread: &Sampled, settles: bool) -> Option<i64> {
        thread.collect(
            &self.stacks,
            &self.recording.book,
            now_ns(),
            self.period_ns,
            settles,
        )
    }

    /// Brings the recording up to this moment.
    pub(super) fn collect_all(&self) {
        for thread in self.all() {
            self.collect(&thread, true);
        }
        self.record_counts();
    }

    /// Keeps the binaries that samples lie in beside the trace, which has moved if `prefix` is new.
    /// A rebuild then does not cost the run its names.
    pub(super) fn keep_binaries(&self, prefix: Option<&Path>) {
        let mut kept = self.kept.lock().unpoisoned();
        if let Some(prefix) = prefix.filter(|&prefix| prefix != kept.0) {
            *kept = (prefix.to_owned(), 0);
        }
        let stacks = self.stacks.lock().unpoisoned();
        if stacks.used.len() > kept.1 {
            let used = stacks.used.clone();
            drop(stacks);
            scope_trace::binaries::keep(&kept.0, &used);
            kept.1 = used.len();
        }
    }

    fn all(&self) -> Vec<Arc<Sampled>> {
        self.threads.lock().unpoisoned().values().cloned().collect()
    }

    pub(super) fn record_counts(&self) {
        let counts = self.counts.lock().unpoisoned();
        let (lost, cpu_ns) = self.totals(&counts);
        let (lost, cpu_ns) = (
            lost.saturating_sub(counts.before.0),
            cpu_ns - counts.before.1,
        );
        (self.recording.book).ledger(|ledger| ledger.set_sample_counts(lost, cpu_ns.max(0)));
    }

    pub(super) fn restart_counts(&self) {
        let mut counts = self.counts.lock().unpoisoned();
        counts.before = self.totals(&counts);
    }

    fn totals(&self, counts: &Counts) -> (u64, i64) {
        let lost: u64 = self.all().iter().map(|thread| thread.lost()).sum();
        let own_ns = CpuClock::Exact.read(self.monitor).unwrap_or(0);
        (counts.lost_by_ended + lost, process_cpu_ns() - own_ns)
    }
}

impl SampleInbox for Collector {
    fn take(&self, native_id: u64, book: &Logbook) -> Vec<Sample> {
        let thread = self
            .threads
            .lock()
            .unpoisoned()
            .get(&(native_id as Tid))
            .cloned();
        thread.map_or(Vec::new(), |thread| thread.take(&self.stacks, book))
    }
}
