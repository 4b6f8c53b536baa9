//! Keeps the profiler from being entered twice on one thread.
//!
//! A signal handler, a fork handler or an allocator can be annotated, and a signal handler can
//! leave by `exit` or `longjmp`. Our code is of three kinds:
//!
//! | Code | May | An annotation that gets in |
//! |---|---|---|
//! | the fast path | append to the log | is counted as dropped |
//! | [`briefly`] | take latches, and make changes that are whole at every instruction | is counted as dropped |
//! | [`unrecorded`] | do anything, because signals wait | is the allocator's, and does nothing |
#![allow(unsafe_code)]

use scope_trace::os::{self, Caller};

use super::active::{self, ACTIVE};
use super::local::{Gate, LOCAL, Local};
use super::registry::REGISTRY;

/// Runs the profiler's own code, [shielded](os::shielded) from the program. Annotations that it
/// reaches, in an allocator say, do nothing.
#[inline]
pub fn unrecorded<T>(work: impl FnOnce() -> T) -> T {
    let is_outermost = !os::is_shielded();
    os::shielded(|| {
        let _closed = is_outermost.then(close_gate);
        work()
    })
}

fn close_gate() -> Option<Restore> {
    LOCAL.with(|local| {
        // A busy gate stays so, for the code that a signal has interrupted.
        let closed = (!local.gate.is_busy()).then(|| Restore::after(Gate::CLOSED));
        local.rests_until_ns.set(0);
        if !local.gate.may_hold_lock() {
            active::settle_dropped();
        }
        if closed.is_some() && local.fold.epoch.get() != 0 {
            write_folded_polls(local);
        }
        closed
    })
}

/// Whatever the profiler does next, be it a call or a snapshot, comes after these.
#[cold]
fn write_folded_polls(local: &Local) {
    let is_current = [local.fold.epoch.get(), local.log.get().0] == [active::epoch(); 2];
    let sums = local.fold.end();
    if is_current && let Some(mut writer) = local.writer.take() {
        writer.polls(&local.cursor, local.fold.since.get(), sums);
        local.writer.set(Some(writer));
    }
}

/// Runs work that is too short to pay for [`unrecorded`], unless [`may_hold_lock`].
///
/// `work` reaches no annotation, and does no floating-point arithmetic. It must shield whatever
/// allocates or calls the system.
#[inline]
pub fn briefly<T>(work: impl FnOnce() -> T) -> Option<T> {
    (!may_hold_lock()).then(|| {
        let _locking = Restore::after(Gate::LOCKING);
        work()
    })
}

/// Puts the gate back as it was.
struct Restore(u64);

impl Restore {
    #[inline]
    fn after(state: u64) -> Self {
        LOCAL.with(|local| {
            let previous = local.gate.get();
            local.gate.set(state);
            Self(previous)
        })
    }
}

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        LOCAL.with(|local| local.gate.set(self.0));
    }
}

/// While it lives, this thread is in `fork`: other fork handlers must not wait for our locks.
pub struct Forking(#[expect(dead_code, reason = "it acts when dropped")] Restore);

impl Forking {
    pub fn begin() -> Self {
        Self(Restore::after(Gate::FORKING))
    }
}

/// Whether this thread is in the middle of the profiler's own code, and so cannot record.
#[inline]
pub fn is_inside() -> bool {
    os::is_shielded() || LOCAL.with(|local| local.gate.is_busy() && !recover(local))
}

/// Whether that code may have one of our locks. If not, a signal handler can save the session.
#[inline]
pub fn may_hold_lock() -> bool {
    os::is_shielded() || LOCAL.with(|local| local.gate.may_hold_lock() && !recover(local))
}

/// With a busy gate and no signal handler on the stack, one has left by `longjmp`.
#[cold]
fn recover(local: &Local) -> bool {
    let refusals = local.refusals.replace(local.refusals.get().wrapping_add(1));
    // The search takes microseconds, and one handler may make millions of calls.
    let is_due = refusals < 256 || refusals.is_multiple_of(256);
    let is_left = || os::shielded(os::caller) == Caller::Program;
    let recovered = is_due && local.gate.get() != Gate::FORKING && is_left();
    if recovered {
        // SAFETY: the frames of the interrupted code are gone.
        unsafe { abandon_interrupted() };
    }
    recovered
}

/// Gives up the fast path or the brief work that a signal interrupted on this thread, if any.
///
/// # Safety
///
/// That code never runs again, because the thread is ending or has jumped out of it.
pub unsafe fn abandon_interrupted() {
    LOCAL.with(|local| {
        if os::is_shielded() || !matches!(local.gate.get(), Gate::WRITING | Gate::LOCKING) {
            return;
        }
        os::shielded(|| {
            // SAFETY: as the caller promised, and brief work leaves all three whole.
            unsafe {
                REGISTRY.release_abandoned();
                ACTIVE.release_abandoned();
                if let Some(recording) = &*ACTIVE.write() {
                    recording.book.ledger.release_abandoned();
                }
            }
            local.cursor.leave_chunk();
            local.gate.set(Gate::CLOSED);
        });
    });
}
