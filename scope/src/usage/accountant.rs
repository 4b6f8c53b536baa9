//! Puts the kernel's account of the process and its threads into a recording's ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use scope_core::clock::now_ns;
use scope_core::record::{Recording, ThreadWatcher};
use scope_trace::Usage;
use scope_trace::log::Logbook;
use scope_trace::os::can_allocate;
use scope_trace::side::{Side, ThreadTimes};
use scope_trace::sync::Unpoisoned;

use super::account::Account;
use super::clocks::{Tid, this_thread};
use super::kernel;

/// Enough for what is read of one thread.
const ROOM: usize = 64 << 10;

/// Every method is for code that runs unrecorded.
#[derive(Debug, Default)]
pub(crate) struct Accountant(Mutex<Books>);

#[derive(Debug, Default)]
struct Books {
    /// When the session began, or was last reset.
    began: i64,
    accounts: BTreeMap<Tid, Account>,
    /// Threads can be bound to one CPU each, so the process has all that any of them had.
    cpus: BTreeSet<u32>,
    is_sampled: bool,
}

impl Accountant {
    pub(crate) fn start(recording: &Recording) -> Arc<Self> {
        let accountant = Arc::new(Self::default());
        accountant.restart();
        // This is all that the journal of a killed process will know.
        let usage = accountant.0.lock().unpoisoned().usage();
        recording.book.ledger(|ledger| ledger.set_usage(usage));
        _ = recording.watcher.set(Arc::clone(&accountant) as _);
        accountant
    }

    /// Leaves the threads' times to the sampler, if there is one.
    pub(crate) fn leave_times(&self, is_sampled: bool) {
        self.0.lock().unpoisoned().is_sampled = is_sampled;
    }

    /// Counts from now on.
    pub(crate) fn restart(&self) {
        let mut books = self.0.lock().unpoisoned();
        books.began = now_ns();
        books.accounts.clear();
        for tid in programs_threads() {
            books.cpus.extend(kernel::allowed_cpus(tid));
            let account = Account::open(tid, now_ns());
            books.accounts.extend(account.map(|it| (tid, it)));
        }
    }

    /// Brings the ledger up to this moment.
    pub(crate) fn collect(&self, book: &Logbook) {
        programs_threads().for_each(|tid| self.collect_thread(tid, book));
        if can_allocate(ROOM) {
            let usage = Usage {
                peak_memory_bytes: kernel::peak_memory_bytes(),
                ..self.0.lock().unpoisoned().usage()
            };
            book.ledger(|ledger| ledger.set_usage(usage));
        }
    }

    fn collect_thread(&self, tid: Tid, book: &Logbook) {
        let times = self.0.lock().unpoisoned().times(tid);
        if let Some(times) = times {
            book.ledger(|ledger| ledger.set_thread_times(times));
        }
    }
}

impl ThreadWatcher for Accountant {
    fn thread_ends(&self, book: &Logbook) {
        if can_allocate(ROOM) {
            self.collect_thread(this_thread(), book);
        }
    }
}

impl Books {
    fn times(&mut self, tid: Tid) -> Option<ThreadTimes> {
        self.cpus.extend(kernel::allowed_cpus(tid));
        if self.is_sampled {
            return None;
        }
        let now = now_ns();
        if let Some(whole) = self.accounts.get(&tid).and_then(|it| it.whole(now)) {
            return whole.total();
        }
        let born = self.began.max(now - kernel::age_ns(tid)?);
        let account = Account::since_birth(tid, born, now)?;
        let whole = account.unrecorded();
        self.accounts.insert(tid, account);
        whole.total()
    }

    fn usage(&self) -> Usage {
        Usage {
            cpus: self.cpus.iter().copied().collect(),
            cpu_quota: kernel::cpu_quota(),
            peak_memory_bytes: None,
            has_queue_times: kernel::queued_ns(this_thread()).is_some(),
        }
    }
}

/// Those that are alive, for as long as there is memory to read them.
fn programs_threads() -> impl Iterator<Item = Tid> {
    let all = can_allocate(16 * ROOM).then(kernel::threads);
    let all = all.into_iter().flatten().flatten();
    all.filter(|&tid| can_allocate(ROOM) && kernel::age_ns(tid).is_some())
}
