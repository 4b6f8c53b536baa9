//! A progress bar on a terminal, for work that turns out to be long.
//!
//! The readers count each block of calls that they hand out, so a command only says when a pass
//! over the calls begins.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Whether a bar may be started: one is wanted, and none is showing.
static AVAILABLE: AtomicBool = AtomicBool::new(false);
static DONE: AtomicU64 = AtomicU64::new(0);

/// Allows bars, if stderr is a terminal. A program that uses the library never gets one.
pub(crate) fn enable() {
    AVAILABLE.store(std::io::stderr().is_terminal(), Relaxed);
}

/// Counts calls as done.
pub(crate) fn advance(calls: u64) {
    DONE.fetch_add(calls, Relaxed);
}

/// Shows a bar until it is dropped.
#[must_use]
pub(crate) struct Progress(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Progress {
    /// Begins a pass over this many calls. Within another pass, it does nothing.
    pub(crate) fn start(activity: &'static str, calls: u64) -> Self {
        Self(AVAILABLE.swap(false, Relaxed).then(|| {
            DONE.store(0, Relaxed);
            let (stop, stopped) = mpsc::channel();
            (
                stop,
                std::thread::spawn(move || draw(activity, calls, &stopped)),
            )
        }))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.0.take() {
            drop(stop);
            AVAILABLE.store(painter.join().is_ok(), Relaxed);
        }
    }
}

fn draw(activity: &'static str, calls: u64, stopped: &mpsc::Receiver<()>) {
    let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !goes_on(DELAY) {
        return;
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%")
        .expect("the template is valid");
    let bar = ProgressBar::new(calls)
        .with_style(style)
        .with_message(activity);
    while goes_on(TICK) {
        bar.set_position(DONE.load(Relaxed).min(calls));
    }
    bar.finish_and_clear();
}
