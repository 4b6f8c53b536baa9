//! Leaves the child of a fork with no session, and with every lock free.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::{ManuallyDrop, forget};
use std::sync::{Arc, MutexGuard};

use scope_core::record::registry::{self, Registry};
use scope_core::record::{Recording, thread};
use scope_trace::os::{BlockedSignals, Writing};
use scope_trace::sync::Unpoisoned;

use super::current::{PROCESS, Process};

/// The locks that outlast a session. Held across the fork, none can be copied while another
/// thread has it, to stay locked for ever.
struct Locks {
    process: MutexGuard<'static, Process>,
    active: Writing<'static, Option<Arc<Recording>>>,
    registry: Writing<'static, Registry>,
    /// The handlers that were registered before ours run while we have the locks.
    _forking: thread::Forking,
    /// So does the C library, with those of `malloc`. A signal has to wait for all of them.
    _signals: BlockedSignals,
}

thread_local! {
    static HELD: ManuallyDrop<Cell<Option<Locks>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

pub(super) fn install() {
    // SAFETY: the three are functions of the right type.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}

extern "C" fn before() {
    // A signal handler that interrupted the profiler may fork while this thread has a lock.
    if thread::may_hold_lock() {
        return;
    }
    let _signals = BlockedSignals::here();
    let (process, active, registry) = thread::unrecorded(|| {
        let process = PROCESS.lock().unpoisoned();
        (process, thread::ACTIVE.write(), registry::lock())
    });
    let locks = Locks {
        process,
        active,
        registry,
        _forking: thread::Forking::begin(),
        _signals,
    };
    HELD.with(|held| held.set(Some(locks)));
}

extern "C" fn in_parent() {
    drop(HELD.with(|held| held.take()));
}

/// What belongs to the parent is forgotten, not dropped: its other locks may be taken.
extern "C" fn in_child() {
    thread::disown();
    super::signals::enable(None);
    if let Some(mut locks) = HELD.with(|held| held.take()) {
        forget((
            locks.process.latest.take(),
            locks.active.take(),
            locks.registry.follow(None),
        ));
        locks.process.is_forked = true;
    }
}
