//! One of the program's threads, as the collector knows it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use scope_core::record::{Appender, Recording};
use scope_trace::ThreadInfo;
use scope_trace::log::Logbook;
use scope_trace::side::Sample;
use scope_trace::sync::Unpoisoned;

use super::slot::{MAX_DEPTH, RawSample, Slot};
use super::source::Queue;
use super::stacks::Stacks;
use crate::usage::Account;

/// A summary places a thread's samples best when the thread itself folds its calls, because no
/// call can then slip in between. So samples wait for that, until there are this many.
const MAX_WAITING: usize = 4096;

/// Whoever needs several locks takes `record`, `waiting` and the stacks in that order.
#[derive(Debug)]
pub(super) struct Sampled {
    pub(super) slot: Arc<Slot>,
    waiting: Mutex<Waiting>,
    record: Mutex<Record>,
}

/// Where samples wait to be recorded.
#[derive(Debug)]
struct Waiting {
    addresses: Vec<u64>,
    /// Those that have their number already.
    numbered: Vec<Sample>,
    /// Beside the slot, while the thread takes no signal.
    queue: Option<Queue>,
    /// The samples that the kernel's queue or the table of stacks had no room for.
    lost: u64,
    /// How many have been taken out.
    count: u64,
}

#[derive(Debug)]
struct Record {
    account: Account,
    /// Its samples and times go into a log of their own, since only a thread may write to its log.
    log: Appender,
    lost: u64,
}

impl Sampled {
    pub(super) fn new(recording: &Arc<Recording>, thread: ThreadInfo, time: i64) -> Option<Self> {
        let (tid, mut addresses) = (thread.native_id as _, Vec::new());
        addresses.try_reserve_exact(MAX_DEPTH).ok()?;
        let (slot, account) = (Arc::new(Slot::new(tid)?), Account::open(tid, time)?);
        Some(Self {
            slot,
            waiting: Mutex::new(Waiting {
                addresses,
                numbered: Vec::new(),
                queue: None,
                lost: 0,
                count: 0,
            }),
            record: Mutex::new(Record {
                account,
                log: Appender::new(recording, thread)?,
                lost: 0,
            }),
        })
    }

    /// Any samples in the queue that it had before are given up.
    pub(super) fn set_queue(&self, queue: Option<Queue>) {
        self.waiting.lock().unpoisoned().queue = queue;
    }

    /// Takes out the samples that are waiting, in order of time.
    pub(super) fn take(&self, stacks: &Mutex<Stacks>, book: &Logbook) -> Vec<Sample> {
        self.number(stacks, book);
        std::mem::take(&mut self.waiting.lock().unpoisoned().numbered)
    }

    /// Makes room for more samples, and returns how many are waiting.
    fn number(&self, stacks: &Mutex<Stacks>, book: &Logbook) -> usize {
        let Waiting {
            addresses,
            numbered,
            queue,
            lost,
            count,
        } = &mut *self.waiting.lock().unpoisoned();
        let before = numbered.len();
        if self.slot.is_empty() && queue.is_none() {
            return before;
        }
        let (mut stacks, mut refused) = (stacks.lock().unpoisoned(), 0);
        let mut add = |raw: RawSample| match stacks.number(&raw, book) {
            Some(stack) if numbered.try_reserve(1).is_ok() => numbered.push(Sample {
                time: raw.time,
                stack,
            }),
            _ => refused += 1,
        };
        self.slot.take(addresses, &mut add);
        if let Some(queue) = queue {
            *lost += queue.take(|time, top| {
                add(RawSample {
                    time,
                    is_whole: false,
                    addresses: &[top],
                })
            });
        }
        // No sample may reach a log before its stack is in the ledger.
        if !stacks.send(book) {
            refused += numbered.drain(before..).len() as u64;
        }
        numbered[before..].sort_unstable_by_key(|sample| sample.time);
        *lost += refused;
        *count += (numbered.len() - before) as u64 + refused;
        numbered.len()
    }

    /// Records its samples, and its time if a stretch is due or `settles`. Returns its CPU time
    /// since the last call, or nothing if it has ended.
    pub(super) fn collect(
        &self,
        stacks: &Mutex<Stacks>,
        book: &Logbook,
        time: i64,
        period_ns: i64,
        settles: bool,
    ) -> Option<i64> {
        let Record { account, log, lost } = &mut *self.record.lock().unpoisoned();
        let mut samples = Vec::new();
        if !book.is_summary() {
            samples = self.take(stacks, book);
        }
        let unread = samples
            .iter()
            .filter(|sample| sample.time > account.read_at());
        let (unread_ns, last) = (
            unread.count() as i64 * period_ns,
            samples.last().map(|it| it.time),
        );
        *lost += samples.iter().filter(|&sample| !log.side(sample)).count() as u64;

        let ran_ns = account.update(time, |stretch| _ = log.side(&stretch));
        if let (None, Some(last)) = (ran_ns, last) {
            account.extend(last, unread_ns);
        }
        let settles = settles || ran_ns.is_none();
        if book.is_summary() && (self.number(stacks, book) >= MAX_WAITING || settles) {
            book.fold_samples(log.log(), || self.take(stacks, book));
        }
        if settles {
            account.settle(|stretch| _ = log.side(&stretch));
        }
        ran_ns
    }

    /// How many samples it has had.
    pub(super) fn count(&self) -> u64 {
        self.waiting.lock().unpoisoned().count + self.slot.lost.load(Relaxed)
    }

    /// How many of those found no room.
    pub(super) fn lost(&self) -> u64 {
        let unrecorded = self.record.lock().unpoisoned().lost;
        unrecorded + self.waiting.lock().unpoisoned().lost + self.slot.lost.load(Relaxed)
    }
}
