//! The one session of the process, and what outlasts it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use scope_core::record::thread;
use scope_trace::ClockOffset;
use scope_trace::sync::Unpoisoned;

use super::state::State;

/// Taken before any other lock.
pub(super) static PROCESS: Mutex<Process> = Mutex::new(Process {
    latest: None,
    world_rank: None,
    clock_offsets: Vec::new(),
    metadata: BTreeMap::new(),
    is_forked: false,
});

/// What outlasts a session.
pub(super) struct Process {
    pub(super) latest: Option<Arc<State>>,
    pub(super) world_rank: Option<u32>,
    pub(super) clock_offsets: Vec<ClockOffset>,
    pub(super) metadata: BTreeMap<String, String>,
    /// This process was forked from one that had started a session.
    pub(super) is_forked: bool,
}

/// The session that is active, or else the last that was.
pub fn latest() -> Option<Arc<State>> {
    with_process(|process| process.latest.clone())
}

/// Sets the rank of this and later sessions, unless the application gives one.
pub fn set_world_rank(rank: u32) {
    with_process(|process| {
        process.world_rank = Some(rank);
        process
            .active()
            .inspect(|state| state.set_default_rank(rank));
    });
}

/// Sets the number that all ranks of `MPI_COMM_WORLD` have agreed on, and no other job has.
pub fn set_world_id(id: u64) {
    super::place::WORLD_ID.get_or_init(|| id);
    set_metadata(scope_trace::job::MPI_ID, &format!("{id:016x}"));
}

/// Adds a measurement of the clock to this and later sessions.
pub fn add_clock_offset(offset: ClockOffset) {
    with_process(|process| {
        process.clock_offsets.push(offset);
        process
            .active()
            .inspect(|it| it.recording.book.ledger(|l| l.add_clock_offset(offset)));
    });
}

/// Adds a fact about the process to this and later sessions.
pub fn set_metadata(key: &str, value: &str) {
    with_process(|process| {
        process.metadata.insert(key.into(), value.into());
        process
            .active()
            .inspect(|it| it.recording.book.ledger(|l| l.set_metadata(key, value)));
    });
}

pub(super) fn with_process<T>(work: impl FnOnce(&mut Process) -> T) -> T {
    thread::unrecorded(|| work(&mut PROCESS.lock().unpoisoned()))
}

impl Process {
    pub(super) fn active(&self) -> Option<&Arc<State>> {
        self.latest.as_ref().filter(|state| state.is_active())
    }
}
