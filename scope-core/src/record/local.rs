//! What each thread keeps for the recorder.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, compiler_fence};

use scope_trace::os::interrupted_allocator;
use scope_trace::side::ForkId;

use super::counting::Counting;
use super::fold::Fold;
use super::recording::Recording;
use super::writer::Writer;
use crate::log::Cursor;

thread_local! {
    // Having no destructor, it costs no check to reach and outlives every other thread-local.
    pub(super) static LOCAL: ManuallyDrop<Local> = const {
        ManuallyDrop::new(Local {
            cursor: Cursor::new(),
            gate: Gate(AtomicU64::new(Gate::CLOSED)),
            log: Cell::new((0, 0)),
            rests_until_ns: Cell::new(0),
            refusals: Cell::new(0),
            native_id: Cell::new((0, 0)),
            fork: Cell::new(ForkId::NONE),
            writer: Cell::new(None),
            fold: Fold::new(),
            counting: Cell::new(None),
            is_counting: Cell::new(false),
        })
    };
}

pub(super) struct Local {
    pub(super) cursor: Cursor,
    pub(super) gate: Gate,
    /// The epoch that this thread last recorded in, and the index of its log there.
    pub(super) log: Cell<(u64, usize)>,
    /// Memory has just run out. Until this time, calls are dropped without asking for more.
    pub(super) rests_until_ns: Cell<i64>,
    /// How often the gate was found busy since the last slow path.
    pub(super) refusals: Cell<u32>,
    /// The thread's native id, and the epoch in which it was asked for. A child process has another.
    pub(super) native_id: Cell<(u64, u64)>,
    /// The last parent that it offered.
    pub(super) fork: Cell<ForkId>,
    pub(super) writer: Cell<Option<Box<Writer>>>,
    pub(super) fold: Fold,
    /// It is taken out while it is in use, so `is_counting` tells whether there is one.
    pub(super) counting: Cell<Option<Box<Counting>>>,
    pub(super) is_counting: Cell<bool>,
}

impl Local {
    /// Lends out the counters, with signal handlers kept off them, if the gate is open for them.
    #[inline]
    pub(super) fn with_counting<T>(
        &self,
        epoch: u64,
        work: impl FnOnce(&mut Counting) -> T,
    ) -> Option<T> {
        let open = self.gate.get();
        if open & !Gate::OTHER_CLOCK != epoch | Gate::COUNTING {
            return None;
        }
        self.gate.set(Gate::WRITING);
        let mut counting = self.counting.take();
        let result = counting.as_deref_mut().map(work);
        self.counting.set(counting);
        self.gate.set(open);
        result
    }

    /// Does nothing if the thread counts already, or the recording does not. Like the two methods
    /// below, it is for code that runs unrecorded.
    pub(super) fn start_counting(&self, recording: &Recording) {
        let counting = self
            .counting
            .take()
            .or_else(|| Counting::new(recording.counters().filter(|_| !interrupted_allocator())?));
        self.is_counting.set(counting.is_some());
        self.counting.set(counting);
    }

    pub(super) fn prepare_counting(&self, region: u32) {
        let mut counting = self.counting.take();
        if let Some(counting) = counting.as_mut().filter(|_| !interrupted_allocator()) {
            counting.prepare(region);
        }
        self.counting.set(counting);
    }

    pub(super) fn stop_counting(&self) {
        self.is_counting.set(false);
        self.counting.set(None);
    }
}

/// The epoch for which the fast path may use the cursor, or else the reason why it may not.
///
/// Only its own thread uses it, and that thread's signal handlers.
pub(super) struct Gate(AtomicU64);

impl Gate {
    /// The slow path has to open it.
    pub(super) const CLOSED: u64 = 0;
    /// Added to the epoch where the clock is not the usual one, so that the fast path need not ask.
    pub(super) const OTHER_CLOCK: u64 = 1 << 62;
    /// Added likewise where counters are read at each call.
    pub(super) const COUNTING: u64 = 1 << 61;
    /// The fast path is using the cursor.
    pub(super) const WRITING: u64 = u64::MAX;
    /// Brief work is under way, perhaps with a lock.
    pub(super) const LOCKING: u64 = u64::MAX - 1;
    /// The thread is in `fork`, and has all locks.
    pub(super) const FORKING: u64 = u64::MAX - 2;

    #[inline(always)]
    pub(super) fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// The fences are no instructions. They keep the compiler from moving work across the store.
    #[inline(always)]
    pub(super) fn set(&self, state: u64) {
        compiler_fence(SeqCst);
        self.0.store(state, Relaxed);
        compiler_fence(SeqCst);
    }

    /// Whether our own code is under way, with signals free to interrupt it.
    #[inline(always)]
    pub(super) fn is_busy(&self) -> bool {
        self.get() >= Self::FORKING
    }

    #[inline(always)]
    pub(super) fn may_hold_lock(&self) -> bool {
        matches!(self.get(), Self::LOCKING | Self::FORKING)
    }
}
