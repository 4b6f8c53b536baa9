//! Spares a reader the logs that cannot have changed since it last came by.
//!
//! A program may start and end threads in every step, and ask for its statistics in every step
//! too. If each query went through all the threads that there ever were, the cost would grow with
//! the square of the steps. So a reader visits a closed log one last time, and keeps what it needs.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

/// Whether a log can still grow.
#[derive(Debug, Default)]
pub(super) struct Stage(AtomicU8);

impl Stage {
    const OPEN: u8 = 0;
    const CLOSED: u8 = 1;
    /// It is closed, and some reader counts on that.
    const RETIRED: u8 = 2;

    pub(super) fn close(&self) {
        self.0.store(Self::CLOSED, SeqCst);
    }

    /// Returns whether a reader had counted on its staying closed.
    pub(super) fn reopen(&self) -> bool {
        self.0.swap(Self::OPEN, SeqCst) == Self::RETIRED
    }

    /// The same, for a change to a log that needs no writer.
    pub(super) fn disturb(&self) -> bool {
        let change = (self.0).compare_exchange(Self::RETIRED, Self::CLOSED, SeqCst, SeqCst);
        change.is_ok()
    }

    /// Returns whether it is closed. If so, whoever changes it from now on will be told.
    pub(super) fn retire(&self) -> bool {
        let change = (self.0).compare_exchange(Self::CLOSED, Self::RETIRED, SeqCst, SeqCst);
        change != Err(Self::OPEN)
    }
}

/// The logs that one reader still has to visit, by index.
#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    /// All from this one on,
    next: usize,
    /// and these before it.
    earlier: Vec<usize>,
    /// How often a retired log had changed when it began.
    revivals: u64,
}

impl Watch {
    /// Begins again with all logs if a retired one has changed, and returns whether it did.
    pub(super) fn restart_after(&mut self, revivals: u64) -> bool {
        let is_stale = self.revivals != revivals;
        if is_stale {
            *self = Self {
                revivals,
                ..Self::default()
            };
        }
        is_stale
    }

    /// Visits those among the first `count` logs. `visit` is told whether it may be done with
    /// one, and returns whether it is.
    pub(super) fn visit(&mut self, count: usize, mut visit: impl FnMut(usize, bool) -> bool) {
        self.earlier.retain(|&index| !visit(index, true));
        for index in self.next..count {
            // Without memory to list it, this log and the later ones are all visited next time.
            let can_leave = index == self.next && self.earlier.try_reserve(1).is_ok();
            let is_done = visit(index, can_leave);
            if can_leave {
                self.next += 1;
                self.earlier.extend((!is_done).then_some(index));
            }
        }
    }
}
