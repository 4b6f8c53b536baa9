//! Starts and stops the monitor for a session.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use scope_core::record::Recording;

use super::collector::Collector;
use super::handler::BELL;
use super::monitor::Monitor;
use crate::helper;

/// The monitor may be waiting for a lock that the stopping thread holds, in the allocator say.
const PATIENCE: Duration = Duration::from_secs(1);
const SIGNAL_TAKEN: &str = "the program handles SIGWINCH and SIGURG itself, so its threads were \
    sampled without their callers, or not at all";

/// Samples until it is dropped.
#[derive(Debug)]
pub(crate) struct Sampler {
    collector: Arc<Collector>,
    must_stop: Arc<AtomicBool>,
    /// Is disconnected once the monitor has ended.
    messages: Receiver<io::Result<Arc<Collector>>>,
}

impl Sampler {
    /// Returns once the threads that there are have begun to be sampled, `rate` times a CPU second.
    pub(crate) fn start(recording: &Arc<Recording>, prefix: &Path, rate: u32) -> io::Result<Self> {
        let prefix = prefix.to_owned();
        let (recording, must_stop) = (Arc::clone(recording), Arc::new(AtomicBool::new(false)));
        let ((sender, messages), stop) = (mpsc::channel(), Arc::clone(&must_stop));
        let monitor = move || match Monitor::start(recording, prefix, rate) {
            Ok(monitor) => {
                let _ = sender.send(Ok(Arc::clone(&monitor.collector)));
                monitor.run(&stop);
            }
            Err(error) => _ = sender.send(Err(error)),
        };
        // When the program's threads have all ended, the last thread runs its exit handlers and
        // flushes its files. The monitor has none of its descriptors, so another outlasts it.
        helper::spawn("scope-keeper", || {
            _ = helper::spawn("scope-sampler", monitor).map(|it| it.join())
        })?;
        let collector = messages
            .recv()
            .map_err(|_| io::Error::other("no thread could be started"))??;
        Ok(Self {
            collector,
            must_stop,
            messages,
        })
    }

    /// Brings the recording up to this moment, for a trace at `prefix`. Returns a warning, the
    /// first time that one applies.
    pub(crate) fn collect(&self, prefix: &Path) -> Option<&'static str> {
        static IS_SAID: AtomicBool = AtomicBool::new(false);
        self.collector.collect_all();
        self.collector.keep_binaries(Some(prefix));
        (self.collector.lost_signal.load(Relaxed) && !IS_SAID.swap(true, Relaxed))
            .then_some(SIGNAL_TAKEN)
    }

    /// Follows a reset of the recording.
    pub(crate) fn restart_counts(&self) {
        self.collector.restart_counts();
        self.collector.record_counts();
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.must_stop.store(true, SeqCst);
        BELL.ring();
        let _ = self.messages.recv_timeout(PATIENCE);
    }
}
