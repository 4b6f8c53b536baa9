//! How far a pass over the calls has come.
//!
//! The readers count each block of calls that they hand out, so a command only says when a pass
//! begins. The command line draws the count; a program that uses the library is shown nothing.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread::JoinHandle;

/// Shows an activity of so many calls, until the channel closes.
type Painter = fn(&'static str, u64, &mpsc::Receiver<()>);

static PAINTER: OnceLock<Painter> = OnceLock::new();
static IS_SHOWING: AtomicBool = AtomicBool::new(false);
static DONE: AtomicU64 = AtomicU64::new(0);

pub(crate) fn show_with(painter: Painter) {
    PAINTER.get_or_init(|| painter);
}

/// Counts calls as done.
pub(crate) fn advance(calls: u64) {
    DONE.fetch_add(calls, Relaxed);
}

pub(crate) fn done() -> u64 {
    DONE.load(Relaxed)
}

/// Shows the progress until it is dropped.
#[must_use]
pub(crate) struct Progress(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Progress {
    /// Begins a pass over this many calls. Within another pass, it does nothing.
    pub(crate) fn start(activity: &'static str, calls: u64) -> Self {
        let painter = PAINTER.get().filter(|_| !IS_SHOWING.swap(true, Relaxed));
        Self(painter.map(|paint| {
            DONE.store(0, Relaxed);
            let (stop, stopped) = mpsc::channel();
            (
                stop,
                std::thread::spawn(move || paint(activity, calls, &stopped)),
            )
        }))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.0.take() {
            drop(stop);
            IS_SHOWING.store(painter.join().is_err(), Relaxed);
        }
    }
}
