//! The thread that keeps every other thread sampled, as threads and libraries come and go.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use scope_core::clock::now_ns;
use scope_core::record::Recording;
use scope_trace::log::SampleInbox;
use scope_trace::os::can_allocate;
use scope_trace::sync::Unpoisoned;
use scope_trace::{SampleSource, ThreadInfo};

use super::collector::Collector;
use super::handler::{self, BELL, Publisher, View};
use super::modules::Watcher;
use super::sampled::Sampled;
use super::source::{PerfEvent, Timer};
use super::system::{self, SIGNALS, Tid};
use super::tasks;
use super::unwind::Table;
use crate::helper;
use crate::usage::{CpuClock, thread_name, tick_ns};

const MS: i64 = 1_000_000;
/// The time between rounds while new threads keep appearing, and otherwise.
const BUSY_ROUND_NS: i64 = MS;
const CALM_ROUND_NS: i64 = 20 * MS;
/// With very many threads, rounds get rarer so that they take no more than this part of a core.
const DUTY: i64 = 50;

pub(super) struct Monitor {
    pub(super) collector: Arc<Collector>,
    source: SampleSource,
    threads: BTreeMap<Tid, Watched>,
    /// Threads of scope's own.
    ignored: BTreeSet<Tid>,
    modules: Watcher,
    tables: Arc<[Table]>,
    publisher: Publisher,
    /// The one that we use, unless the program handles them all.
    signal: Option<libc::c_int>,
    /// When a thread last appeared that was not there at the start.
    news_at: i64,
}

struct Watched {
    sampled: Arc<Sampled>,
    /// Set while the thread is sent the signal.
    signaller: Option<Signaller>,
    /// Whether the kernel is noting its addresses instead.
    has_queue: bool,
    /// Its CPU time since its last sample, or since its signal mask was last read.
    unchecked_ns: i64,
    samples_seen: u64,
}

#[expect(dead_code, reason = "each works for as long as it is held")]
enum Signaller {
    Perf(PerfEvent),
    Timer(Timer),
}

impl Monitor {
    /// Begins to sample the threads that there are. The calling thread must do nothing else after.
    pub(super) fn start(recording: Arc<Recording>, prefix: PathBuf, rate: u32) -> io::Result<Self> {
        let own = system::this_thread();
        if !crate::usage::threads().is_ok_and(|tids| tids.contains(&own)) {
            return Err(io::Error::other(
                "/proc does not list this process's threads",
            ));
        }
        if !system::is_readable((&raw const own).addr() as u64 & !7) || system::is_readable(4096) {
            return Err(io::Error::other(
                "this system cannot tell which memory is readable",
            ));
        }
        let wanted_ns = 1_000_000_000 / i64::from(rate);
        // An event is a descriptor, which the program must not be able to see or close.
        let has_perf = helper::leave_descriptors() && PerfEvent::open(own, wanted_ns).is_some();
        let (source, period_ns) = match tick_ns() {
            _ if has_perf => (SampleSource::Perf, wanted_ns),
            Some(tick) if Timer::start(own, SIGNALS[0], 1000 * MS).is_some() => (
                SampleSource::Timer,
                ((wanted_ns + tick / 2) / tick).max(1) * tick,
            ),
            _ => {
                return Err(io::Error::other(
                    "perf events and CPU timers are both refused",
                ));
            }
        };
        recording
            .book
            .ledger(|ledger| ledger.begin_sampling(source, period_ns));
        let collector = Arc::new(Collector::new(
            Arc::clone(&recording),
            prefix,
            period_ns,
            own,
        ));
        let inbox: Arc<dyn SampleInbox> = Arc::clone(&collector) as _;
        recording.book.set_sample_inbox(Arc::downgrade(&inbox));
        let mut monitor = Self {
            collector,
            source,
            threads: BTreeMap::new(),
            ignored: BTreeSet::from([own]),
            modules: Watcher::default(),
            tables: Arc::default(),
            publisher: Publisher::default(),
            signal: None,
            news_at: 0,
        };
        monitor.round();
        monitor.news_at = 0;
        Ok(monitor)
    }

    /// Returns when `must_stop`, or when no thread of the program is left to end the process.
    pub(super) fn run(mut self, must_stop: &AtomicBool) {
        let (own, began) = (system::this_thread(), now_ns());
        let mut counted_at = began;
        let mut used_ns = CpuClock::Exact.read(own).unwrap_or(0);
        let mut last_round_ns = 0;
        while !must_stop.load(SeqCst) {
            let has_run = self.round();
            let now = now_ns();
            if now - counted_at > 500 * MS {
                counted_at = now;
                self.collector.record_counts();
                if !has_run && !helper::has_company() {
                    break;
                }
            }
            let round_ns = CpuClock::Exact.read(own).unwrap_or(0) - used_ns;
            // One dear round, such as the one that finds a new library, must not bring a long
            // wait. If the library were replaced meanwhile, its samples could not be named.
            let usual_round_ns = round_ns.min(std::mem::replace(&mut last_round_ns, round_ns));
            // A program that has just started a thread is likely to start another soon. At first,
            // the thread that started us is still to unblock its signals.
            let wait_ns = ((now - self.news_at) / 16).min(now - began);
            let wait_ns = wait_ns.clamp(BUSY_ROUND_NS, CALM_ROUND_NS);
            let wait_ns = wait_ns.max(DUTY * usual_round_ns).min(200 * MS);
            self.collector.keep_binaries(None);
            used_ns = CpuClock::Exact.read(own).unwrap_or(0);
            BELL.wait(Duration::from_nanos(wait_ns as u64));
        }
        self.threads.values_mut().for_each(|it| it.signaller = None);
        self.signal.into_iter().for_each(handler::release);
    }

    /// Returns whether any thread has run since the last round.
    fn round(&mut self) -> bool {
        // Small allocations abort when they fail. The samples that do not fit meanwhile are counted.
        if !can_allocate(96 << 10) {
            return true;
        }
        let loaded = self.modules.look();
        let mut is_changed = loaded.is_some();
        if let Some(loaded) = loaded {
            self.tables = self
                .collector
                .stacks
                .lock()
                .unpoisoned()
                .set_modules(loaded);
        }
        self.check_signal();

        let (collector, count, mut has_run) = (&self.collector, self.threads.len(), false);
        self.threads.retain(|_, thread| {
            let ran_ns = collector.collect(&thread.sampled, false);
            thread.unchecked_ns += ran_ns.unwrap_or(0);
            has_run |= ran_ns != Some(0);
            if ran_ns.is_none() {
                collector.remove(&thread.sampled);
            }
            ran_ns.is_some()
        });
        collector.stacks.lock().unpoisoned().forget_closed_modules();
        is_changed |= self.threads.len() != count;

        // Only a thread that runs can start another.
        let new = if has_run || count == 0 {
            self.adopt_new_threads()
        } else {
            Vec::new()
        };
        if is_changed || !new.is_empty() {
            let slots = self.threads.values().map(|it| Arc::clone(&it.sampled.slot));
            self.publisher.publish(View {
                tables: Arc::clone(&self.tables),
                slots: slots.collect(),
            });
        }
        self.publisher.tidy();
        self.review_sources(&new);
        has_run
    }

    /// A program may take the signal for itself at any time, or reset its handler.
    fn check_signal(&mut self) {
        let mut choices = self.signal.into_iter().chain(SIGNALS);
        let signal = choices.find(|&signal| handler::claim(signal));
        if std::mem::replace(&mut self.signal, signal) != signal {
            self.threads.values_mut().for_each(|it| it.signaller = None);
        }
        self.collector
            .lost_signal
            .fetch_or(signal.is_none(), Relaxed);
    }

    fn adopt_new_threads(&mut self) -> Vec<Tid> {
        let mut tids = crate::usage::threads().unwrap_or_default();
        if !helper::all_are_named() {
            return Vec::new();
        }
        self.ignored
            .retain(|tid| tids.is_empty() || tids.binary_search(tid).is_ok());
        tids.retain(|tid| !self.threads.contains_key(tid) && !self.ignored.contains(tid));
        tids.retain(|&tid| self.adopt(tid).is_some());
        if !tids.is_empty() {
            self.news_at = now_ns();
        }
        tids
    }

    fn adopt(&mut self, tid: Tid) -> Option<()> {
        let process = std::process::id() as Tid;
        let name = thread_name(tid)?;
        let name = match tid == process {
            true => "main".to_owned(),
            false if Some(&name) == thread_name(process).as_ref() => String::new(),
            false if name.starts_with(helper::PREFIX) => {
                self.ignored.insert(tid);
                return None;
            }
            false => name,
        };
        let thread = ThreadInfo {
            name,
            native_id: tid as u64,
            is_main: tid == process,
            start: 0,
            end: 0,
        };
        let sampled = Arc::new(Sampled::new(&self.collector.recording, thread, now_ns())?);
        self.collector.add(&sampled);
        let watched = Watched {
            sampled,
            signaller: None,
            has_queue: false,
            unchecked_ns: 0,
            samples_seen: 0,
        };
        self.threads.insert(tid, watched);
        Some(())
    }

    /// Sends the signal to the threads that take it, and to no others.
    fn review_sources(&mut self, new: &[Tid]) {
        let (period_ns, mut is_any_pending) = (self.collector.period_ns, false);
        for (&tid, thread) in &mut self.threads {
            let seen = std::mem::replace(&mut thread.samples_seen, thread.sampled.count());
            if thread.signaller.is_some() && seen != thread.samples_seen {
                thread.unchecked_ns = 0;
            }
            let refuses = thread.sampled.slot.refuses_signal.load(Relaxed);
            // Reading a mask is dear. A thread that runs and gets no sample may have changed its.
            let patience_ns = if thread.signaller.is_some() {
                3 * period_ns
            } else {
                0
            };
            if thread.unchecked_ns <= patience_ns && !refuses && new.binary_search(&tid).is_err() {
                continue;
            }
            // A thread that is held up in the handler has the handler's mask, and not its own.
            if !refuses && thread.sampled.slot.is_in_handler.load(Relaxed) {
                continue;
            }
            thread.unchecked_ns = 0;
            let perf =
                || (self.source == SampleSource::Perf).then(|| PerfEvent::open(tid, period_ns))?;
            if let Some(signal) = self
                .signal
                .filter(|&it| !refuses && tasks::takes_signal(tid, it))
            {
                if thread.signaller.is_none() {
                    thread.sampled.set_queue(None);
                    let event = perf()
                        .and_then(|it| it.signalling(tid, signal))
                        .map(Signaller::Perf);
                    thread.signaller = event
                        .or_else(|| Timer::start(tid, signal, period_ns).map(Signaller::Timer));
                    thread.has_queue = false;
                }
            } else if !thread.has_queue {
                is_any_pending |= thread.signaller.take().is_some();
                thread
                    .sampled
                    .set_queue(perf().and_then(PerfEvent::into_queue));
                thread.has_queue = true;
            }
        }
        if is_any_pending {
            self.signal.into_iter().for_each(handler::release);
            self.check_signal();
        }
    }
}
