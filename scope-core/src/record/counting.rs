//! One thread's side of the counters that are read at each call.
//!
//! A counting thread has a bit in its gate that fails the fast path's one comparison, so without
//! counters that path is as it would be without this file.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use scope_trace::os::{KeepErrno, can_allocate};
use scope_trace::side::{Reading, Values};

use super::registry;

/// What a session counts.
pub trait Counters: fmt::Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    /// Whether every region is counted, so that none has to be asked about.
    fn counts_all(&self) -> bool;
    /// Whether the region of this name is.
    fn counts(&self, region: &str) -> bool;
    /// Starts counting the calling thread.
    fn meter(self: Arc<Self>) -> Box<dyn Meter>;
}

/// The counters of one thread, for that thread to use.
pub trait Meter {
    /// Nothing if they need [`repair`](Self::repair). It is not shielded, and so must not
    /// allocate, take a lock or be a point of cancellation.
    fn read(&self) -> Option<Reading>;
    /// Sees to it that they can be read again, if only as an empty reading.
    fn repair(&mut self);
}

pub(super) struct Counting {
    counters: Arc<dyn Counters>,
    meter: Box<dyn Meter>,
    counts_all: bool,
    /// By region, whether it is counted, if that has been looked up.
    chosen: Vec<Option<bool>>,
    /// What the recorder's slow path has counted, which is left out of every reading.
    ours: Values,
}

/// [`Counting::prepare`] has to come first.
pub(super) struct Unprepared;

impl Counting {
    pub(super) fn new(counters: &Arc<dyn Counters>) -> Option<Box<Self>> {
        can_allocate(16 << 10).then(|| {
            Box::new(Self {
                counters: Arc::clone(counters),
                meter: Arc::clone(counters).meter(),
                counts_all: counters.counts_all(),
                chosen: Vec::new(),
                ours: Values::default(),
            })
        })
    }

    /// The reading for a call of `region`, or nothing if that is not counted.
    pub(super) fn read(&self, region: u32) -> Result<Option<Reading>, Unprepared> {
        let known = || self.chosen.get(region as usize).copied().flatten();
        if !self.counts_all && !known().ok_or(Unprepared)? {
            return Ok(None);
        }
        let mut reading = self.read_all().ok_or(Unprepared)?;
        if !reading.values.as_slice().is_empty() {
            reading.values = reading.values.with(&self.ours, u64::wrapping_sub);
        }
        Ok(Some(reading))
    }

    /// The reading with the recorder's own counts in it.
    pub(super) fn read_all(&self) -> Option<Reading> {
        let _errno = KeepErrno::here();
        self.meter.read()
    }

    /// Leaves out what was counted since `before`, which came from [`read_all`](Self::read_all).
    pub(super) fn disregard_since(&mut self, before: &Reading) {
        if let Some(counts) = self.read_all().and_then(|now| now.since(before)) {
            self.ours = self.ours.with(&counts, u64::wrapping_add);
        }
    }

    /// The caller is running unrecorded, and may allocate.
    pub(super) fn prepare(&mut self, region: u32) {
        let (index, known) = (region as usize, self.chosen.len());
        if !self.counts_all
            && self
                .chosen
                .try_reserve((index + 1).saturating_sub(known))
                .is_ok()
        {
            self.chosen.resize(known.max(index + 1), None);
            self.chosen[index] = Some(self.counters.counts(registry::lock().name(region)));
        }
        if self.meter.read().is_none() && can_allocate(16 << 10) {
            self.meter.repair();
        }
    }
}
