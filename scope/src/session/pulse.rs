//! Keeps a journal up to date while the program's threads record nothing.
//!
//! A thread that is stuck in a call writes no event, so its log cannot say for how long. A thread of
//! ours therefore leaves a sign of life twice a second, which costs the annotations nothing.

use std::fs::{self, File};
use std::os::unix::thread::JoinHandleExt;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use scope_core::clock::now_ns;
use scope_core::journal::Spool;
use scope_core::record::Recording;
use scope_trace::journal::{pulse, tail};
use scope_trace::log::Position;
use scope_trace::sync::Unpoisoned;

use crate::helper;

const PERIOD: Duration = Duration::from_millis(500);

/// Beats until it is dropped.
#[derive(Debug)]
pub(super) struct Pulse {
    stop: Arc<(Mutex<bool>, Condvar)>,
    thread: Option<JoinHandle<()>>,
}

impl Pulse {
    /// Without one, an open call lasts until the last event of its process.
    pub(super) fn start(recording: Arc<Recording>, spool: Arc<Spool>) -> Option<Self> {
        let mut sign = pulse::path(spool.directory(), now_ns());
        File::create(&sign).ok()?;
        let stop = Arc::<(Mutex<bool>, Condvar)>::default();
        let shared = Arc::clone(&stop);
        let beat = move || {
            let is_stopped = || {
                let stop = shared.0.lock().unpoisoned();
                *shared
                    .1
                    .wait_timeout_while(stop, PERIOD, |stop| !*stop)
                    .unpoisoned()
                    .0
            };
            let mut tails = Vec::new();
            while !is_stopped() && helper::has_company() {
                // A log that is behind shows calls as open that have ended. They must not grow.
                if spool.is_mapped() || save_tails(&recording, &spool, &mut tails) {
                    let next = pulse::path(spool.directory(), now_ns());
                    if fs::rename(&sign, &next).is_ok() {
                        sign = next;
                    }
                }
            }
        };
        let thread = Some(helper::spawn("scope-pulse", beat).ok()?);
        Some(Self { stop, thread })
    }
}

impl Drop for Pulse {
    /// Waits, so that the journal can be removed afterwards.
    fn drop(&mut self) {
        *self.stop.0.lock().unpoisoned() = true;
        self.stop.1.notify_one();
        // SAFETY: the call has no arguments.
        #[allow(unsafe_code)]
        let own = unsafe { libc::pthread_self() };
        // As the last thread of the process, it runs the exit that ends the session.
        let thread = self.thread.take();
        let other = thread.filter(|it| it.as_pthread_t() as usize != own as usize);
        let _ = other.map(JoinHandle::join);
    }
}

/// What is known of the part of one log that is only in memory.
#[derive(Clone, Copy, Default)]
struct Tail {
    seen: Position,
    saved: Position,
}

/// Writes out what threads have in memory, unless they are busy enough to do so themselves.
/// Returns whether that worked.
fn save_tails(recording: &Recording, spool: &Arc<Spool>, tails: &mut Vec<Tail>) -> bool {
    let mut due = Vec::new();
    for (index, log) in recording.book.each_log().enumerate() {
        tails.resize(tails.len().max(index + 1), Tail::default());
        let shelf = log.shelf.lock().unpoisoned().clone();
        let Some(end) = shelf.live_end() else {
            continue;
        };
        let Tail { seen, saved } = &mut tails[index];
        if end != *saved && end.chunk <= seen.chunk + 1 {
            due.push((index, log, end));
        }
        *seen = end;
    }
    if due.is_empty() {
        return true;
    }
    let (spool, logs) = (Arc::clone(spool), due.clone());
    let write = move || {
        logs.iter().all(|(index, log, _)| {
            // This reads nothing. It takes turns with a flush, which writes the same file.
            let written = log.digest(Position::default(), &[], |_, shelf| {
                let write = |end| tail::write(spool.directory(), *index, &shelf, end);
                shelf.live_end().map_or(Ok(()), write)
            });
            matches!(written, Ok(Ok(())))
        })
    };
    let is_saved = helper::with_own_descriptors(write) == Some(true);
    for (index, _, end) in due.into_iter().filter(|_| is_saved) {
        tails[index].saved = end;
    }
    is_saved
}
