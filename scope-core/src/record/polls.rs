//! Folds a run of polls that find nothing, such as a loop around `MPI_Test`.
//!
//! Such a loop makes ten million calls for each second that it waits. The first few are logged as
//! usual. After them, polls are only added up, by the place that they come from, and the gate is
//! closed. Whatever the thread records next therefore takes the slow path, which begins by writing
//! each sum as one call with a [`Polls`](scope_trace::side::Polls) record.

use scope_trace::side::Caller;

use super::active::epoch;
use super::local::{Gate, LOCAL, Local};
use super::thread::{count_dropped, with_writer};

/// Ending a fold costs as much as logging about this many calls.
const LOGGED_SINGLY: u32 = 32;
/// How many of those count as [the last](Poll::AmongTheLast).
const LAST: u32 = 8;
/// A fold may last twice as long as the one before it, within these limits. Short ones place the
/// time well, and long ones take little room.
const PATIENCE_NS: [u64; 2] = [1_000_000, 250_000_000];

/// How a poll is to be recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    /// As any call, followed by [`count_empty_poll`] if it finds nothing.
    Single,
    /// The same, but folding is about to begin.
    AmongTheLast,
    /// By [`fold_poll`] if it finds nothing, and else by [`enter_at`] and an exit.
    Deferred {
        /// When it began. It is not 0.
        tick: u64,
    },
}

/// Comes before a call that may find nothing.
#[inline(always)]
pub fn begin_poll() -> Poll {
    LOCAL.with(|local| {
        let (fold, cursor) = (&local.fold, &local.cursor);
        if fold.epoch.get() != 0 {
            let tick = cursor.clock().tick().max(1);
            return Poll::Deferred { tick };
        }
        if fold.streak_end.get() != cursor.position() {
            fold.streak.set(0);
        }
        match fold.streak.get() < LOGGED_SINGLY - LAST {
            true => Poll::Single,
            false => Poll::AmongTheLast,
        }
    })
}

/// Comes after the exit of a poll that was logged, and found nothing.
#[inline(always)]
pub fn count_empty_poll(epoch: u64) {
    LOCAL.with(|local| {
        let fold = &local.fold;
        fold.streak.set(fold.streak.get().saturating_add(1));
        fold.streak_end.set(local.cursor.position());
        if fold.streak.get() >= LOGGED_SINGLY {
            start_folding(local, epoch, 0);
        }
    });
}

/// Folds for `patience` ticks, or the nearest that is allowed.
#[cold]
fn start_folding(local: &Local, epoch: u64, patience: u64) {
    let ticks = |ns: u64| (ns as f64 / local.cursor.clock().nominal_rate()) as u64;
    let Some([least, most]) = with_writer(epoch, |_, _| PATIENCE_NS.map(ticks)) else {
        return;
    };
    local.gate.set(Gate::WRITING);
    local.fold.patience.set(patience.clamp(least, most));
    local.fold.epoch.set(epoch);
    local.gate.set(Gate::CLOSED);
}

/// Ends a [deferred](Poll::Deferred) poll that found nothing.
#[inline(always)]
pub fn fold_poll(epoch: u64, site: Caller, since: u64) {
    LOCAL.with(|local| {
        if !add(local, epoch, site, since) {
            fold_anew(local, epoch, site, since);
        }
    });
}

#[inline(always)]
fn add(local: &Local, epoch: u64, site: Caller, since: u64) -> bool {
    if local.gate.get() != Gate::CLOSED {
        return false;
    }
    // Keeps a signal handler's annotation from writing the sums while they change.
    local.gate.set(Gate::WRITING);
    let is_folding = local.fold.epoch.get() == epoch;
    let place = is_folding.then(|| local.fold.sum_for(site.region, site.address, since));
    let added = place.flatten().map(|place| {
        let mut sum = place.get();
        let ticks = local.cursor.clock().tick().saturating_sub(since);
        (sum.count, sum.total) = (sum.count + 1, sum.total + ticks);
        (sum.min, sum.max) = (sum.min.min(ticks), sum.max.max(ticks));
        place.set(sum);
    });
    local.gate.set(Gate::CLOSED);
    added.is_some()
}

#[cold]
#[inline(never)]
fn fold_anew(local: &Local, session: u64, site: Caller, since: u64) {
    // This writes what was held.
    start_folding(local, session, 2 * local.fold.patience.get());
    if session == epoch() && !add(local, session, site, since) {
        count_dropped();
    }
}

/// Begins the call of a [deferred](Poll::Deferred) poll that has found something, as of its `tick`.
/// Returns whether it was recorded.
pub fn enter_at(epoch: u64, region: u32, tick: u64) -> bool {
    with_writer(epoch, |writer, cursor| {
        writer.enter_at(cursor, region, tick)
    }) == Some(true)
}
