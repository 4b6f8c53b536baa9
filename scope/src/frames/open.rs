//! Changes the open frame, for a guard or for a language that has none.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use scope_core::record::thread::{epoch, unrecorded, with_ledger};
use scope_trace::ValueKind;
use scope_trace::log::Ledger;
use scope_trace::steps::{Declared, HEAP_BYTES, RSS_BYTES};
use scope_trace::sync::Unpoisoned;

use super::{exact, gather, memory};
use crate::settings::FrameOptions;

static SAMPLES_MEMORY: AtomicBool = AtomicBool::new(false);
static HAS_BARRIER: AtomicBool = AtomicBool::new(false);
/// With barriers, the ticket of the frame that has yet to meet the one at its end. The ledger
/// cannot tell: a frame that found no room is not open there, and the other ranks still wait.
static AWAITED: AtomicU64 = AtomicU64::new(NO_FRAME);
const NO_FRAME: u64 = u64::MAX;
/// The active session's declarations, and whether its settings fix the scalars.
/// It is only locked under the ledger's lock.
static DECLARED: Mutex<Option<(Declared, bool)>> = Mutex::new(None);

/// Takes on the settings of a session that starts.
pub(super) fn configure(settings: &FrameOptions, ledger: &mut Ledger) {
    SAMPLES_MEMORY.store(settings.allows(settings.memory_samples), Relaxed);
    HAS_BARRIER.store(settings.allows(settings.barrier), Relaxed);
    AWAITED.store(NO_FRAME, Relaxed);
    let declared = Declared {
        scalars: settings.scalars.clone(),
        paths: settings.regions.clone(),
        omits_default_paths: !settings.default_regions,
        run_id: settings.run_id.clone(),
        metadata: settings.export_metadata.clone(),
    };
    ledger.set_metadata(Declared::KEY, &declared.to_json());
    *DECLARED.lock().unpoisoned() = Some((declared, settings.scalars.is_some()));
}

/// The frame that an operation is meant for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Which {
    /// The session's, or 0 for none.
    epoch: u64,
    /// The frame's, or nothing for whichever is open.
    ticket: Option<u64>,
}

impl Which {
    #[inline]
    fn any() -> Self {
        Self {
            epoch: epoch(),
            ticket: None,
        }
    }

    #[inline]
    fn is_in_session(self) -> bool {
        epoch() != 0 && self.epoch == epoch()
    }

    /// Lends out the ledger, the clock and the frame's start, if this frame is open.
    #[inline]
    fn with<T>(self, work: impl FnOnce(&mut Ledger, &dyn Fn() -> i64, i64) -> T) -> Option<T> {
        if !self.is_in_session() {
            return None;
        }
        with_ledger(|ledger, now| {
            let (ticket, start) = ledger.open_frame()?;
            let is_meant = self.ticket.is_none_or(|meant| meant == ticket);
            is_meant.then(|| work(ledger, now, start))
        })?
    }

    #[inline]
    fn add(self, kind: ValueKind, name: &str, value: f64) {
        if exact::is_finite(value) {
            self.with(|ledger, _, _| ledger.add_value(kind, name, value));
        }
    }

    #[inline]
    pub fn set(self, name: &str, value: f64) {
        self.add(ValueKind::Scalar, name, value);
    }

    #[inline]
    pub fn set_elapsed(self, name: &str) {
        self.with(|ledger, now, start| {
            ledger.add_value(ValueKind::Scalar, name, exact::seconds(now() - start))
        });
    }

    #[inline]
    pub fn set_heap(self, bytes: [i64; 2]) {
        if self.is_in_session() && SAMPLES_MEMORY.load(Relaxed) {
            (HEAP_BYTES.iter().zip(bytes))
                .for_each(|(name, bytes)| self.set(name, exact::float(bytes)));
        }
    }

    #[inline]
    pub fn end(self) {
        if self.is_in_session() {
            if HAS_BARRIER.load(Relaxed) && self.take_awaited() {
                synchronise();
            }
            self.with(|ledger, now, _| close(ledger, now()));
        }
    }

    /// An end that ends nothing may come on one rank alone, and must wait for no other.
    fn take_awaited(self) -> bool {
        let is_meant = |ticket| ticket != NO_FRAME && self.ticket.is_none_or(|own| own == ticket);
        let taken = |ticket| is_meant(ticket).then_some(NO_FRAME);
        AWAITED.fetch_update(Relaxed, Relaxed, taken).is_ok()
    }
}

#[inline]
pub(super) fn begin_step(step: i64) -> Which {
    let mut frame = Which::any();
    if frame.epoch != 0 {
        synchronise();
        let ticket = with_ledger(|ledger, now| {
            if ledger.open_frame().is_some() {
                close(ledger, now());
            }
            ledger.begin_frame(step, now())
        });
        // Tickets count from 1, so a frame that found no room can never be taken for another.
        let ticket = ticket.flatten().unwrap_or(0);
        AWAITED.store(ticket, Relaxed);
        frame.ticket = Some(ticket);
    }
    frame
}

/// The sample is taken after `time`, so that its cost is no part of the step.
fn close(ledger: &mut Ledger, time: i64) {
    if SAMPLES_MEMORY.load(Relaxed)
        && let Some(bytes) = unrecorded(memory::resident_bytes)
    {
        ledger.add_value(ValueKind::Scalar, RSS_BYTES, bytes as f64);
    }
    ledger.end_frame(time);
}

#[inline]
fn synchronise() {
    // The other ranks may never come to meet one that is unwinding.
    if HAS_BARRIER.load(Relaxed) && !std::thread::panicking() {
        gather::barrier();
    }
}

/// Adds a time that was measured elsewhere to a path of the open frame.
///
/// It raises the path's inclusive and exclusive time, and takes nothing from the enclosing
/// region. Outside a frame it does nothing.
///
/// ```
/// # let device_seconds = 0.25;
/// let _frame = scope::frame(0);
/// scope::record_time("device/kernel", device_seconds);
/// ```
#[inline]
pub fn record_time(path: &str, seconds: f64) {
    Which::any().add(ValueKind::AddTime, path, seconds);
}

/// Overwrites a path's inclusive and exclusive time in the open frame.
///
/// That includes all that a region of this name measures in the frame. Outside a frame it does
/// nothing.
#[inline]
pub fn assign_time(path: &str, seconds: f64) {
    Which::any().add(ValueKind::AssignTime, path, seconds);
}

/// Whether the latest session's settings put a barrier at both ends of each frame.
pub fn has_barrier() -> bool {
    HAS_BARRIER.load(Relaxed)
}

/// Begins a frame, ending any that is open.
pub fn begin(step: i64) {
    begin_step(step);
}

/// Ends the open frame, if there is one.
pub fn end() {
    Which::any().end();
}

/// Sets a scalar of the open frame.
pub fn set(name: &str, value: f64) {
    Which::any().set(name, value);
}

/// Sets a scalar of the open frame to the seconds since it began.
pub fn set_elapsed(name: &str) {
    Which::any().set_elapsed(name);
}

/// Sets the heap figures of the open frame, if memory samples are on.
pub fn set_heap(model_bytes: i64, secondary_bytes: i64) {
    Which::any().set_heap([model_bytes, secondary_bytes]);
}

/// Replaces the list of scalars, unless the session's settings have one.
pub fn declare_scalars(names: &[&str]) {
    declare(|declared, are_fixed| {
        if !are_fixed {
            declared.scalars = Some(names.iter().map(|&name| name.into()).collect());
        }
    });
}

/// Adds to the paths that are always exported, and perhaps takes the default ones out.
pub fn declare_paths(paths: &[&str], with_defaults: bool) {
    declare(|declared, _| {
        declared.paths.extend(paths.iter().map(|&path| path.into()));
        declared.paths.sort_unstable();
        declared.paths.dedup();
        declared.omits_default_paths |= !with_defaults;
    });
}

fn declare(change: impl FnOnce(&mut Declared, bool)) {
    with_ledger(|ledger, _| {
        unrecorded(|| {
            if let Some((declared, are_fixed)) = &mut *DECLARED.lock().unpoisoned() {
                change(declared, *are_fixed);
                ledger.set_metadata(Declared::KEY, &declared.to_json());
            }
        })
    });
}
