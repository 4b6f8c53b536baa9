//! The one session of the process, and who may start, join or take it over.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};

use super::facts;
use super::state::State;
use crate::record::{Unpoisoned, registry, thread};
use crate::trace::ClockOffset;
use crate::trace::output::{Draft, directory_of, name_of, stem};
use crate::{Config, Error};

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
    world_rank: Option<u32>,
    clock_offsets: Vec<ClockOffset>,
    metadata: BTreeMap<String, String>,
    /// This process was forked from one that had started a session.
    pub(super) is_forked: bool,
}

/// Who started a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A Rust host, which holds a `Session`.
    Rust,
    /// Fortran or C. Another start of theirs replaces the session, and creates no directory.
    Native,
    /// `MPI_Init`, until the application starts its own and so takes it over.
    Mpi,
}

/// How a start went.
#[derive(Clone, Debug)]
pub enum Started {
    /// The caller owns this session.
    New(Arc<State>),
    /// Someone else's session is active, and takes the caller's calls.
    Joined,
    /// The settings switch recording off.
    Disabled,
}

/// The session that is active, or else the last that was.
pub fn latest() -> Option<Arc<State>> {
    with_process(|process| process.latest.clone())
}

/// Starts a session with `config`, under the settings of the file and the environment.
pub fn start(config: Config, owner: Owner) -> Result<Started, Error> {
    if cfg!(scope_off) {
        return Ok(Started::Disabled);
    }
    let started = with_process(|process| process.start(config, owner))?;
    if matches!(started, Started::New(_)) {
        crate::annotate::session_started();
    }
    Ok(started)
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

/// Adds a measurement of the clock to this and later sessions.
pub fn add_clock_offset(offset: ClockOffset) {
    with_process(|process| {
        process.clock_offsets.push(offset);
        process
            .active()
            .inspect(|it| it.recording.ledger(|l| l.add_clock_offset(offset)));
    });
}

/// Adds a fact about the process to this and later sessions.
pub fn set_metadata(key: &str, value: &str) {
    with_process(|process| {
        process.metadata.insert(key.into(), value.into());
        process
            .active()
            .inspect(|it| it.recording.ledger(|l| l.set_metadata(key, value)));
    });
}

fn with_process<T>(work: impl FnOnce(&mut Process) -> T) -> T {
    thread::unrecorded(|| work(&mut PROCESS.lock().unpoisoned()))
}

impl Process {
    fn active(&self) -> Option<&Arc<State>> {
        self.latest.as_ref().filter(|state| state.is_active())
    }

    fn start(&mut self, config: Config, owner: Owner) -> Result<Started, Error> {
        let active = self.active().cloned();
        match (active.as_ref().map(|state| state.owner()), owner) {
            (Some(Owner::Rust | Owner::Native), Owner::Rust) => return Err(Error::AlreadyActive),
            (Some(Owner::Rust), _) | (Some(_), Owner::Mpi) => return Ok(Started::Joined),
            _ => {}
        }
        if !crate::record::can_allocate(1 << 20) {
            return Err(Error::OutOfMemory);
        }
        let mut config = config.resolve()?;
        if !config.enabled {
            active.inspect(|state| state.discard());
            return Ok(Started::Disabled);
        }
        config.output = self.prepare_output(&config.output, owner)?;
        let default_rank = self.world_rank.or_else(facts::launcher_rank).unwrap_or(0);
        install_process_handlers();

        let state = match active {
            Some(state) if state.owner() == Owner::Mpi => state,
            replaced => {
                replaced.inspect(|state| state.discard());
                Arc::new(self.new_state(config.clone()))
            }
        };
        state.configure(config, owner, default_rank)?;
        thread::activate(Some(Arc::clone(&state.recording)));
        self.latest = Some(Arc::clone(&state));
        Ok(Started::New(state))
    }

    fn new_state(&self, config: Config) -> State {
        registry::lock().forget_session_locations();
        let recording = facts::new_recording();
        recording.ledger(|ledger| {
            self.clock_offsets
                .iter()
                .for_each(|&offset| ledger.add_clock_offset(offset));
            self.metadata
                .iter()
                .for_each(|(key, value)| ledger.set_metadata(key, value));
        });
        State::new(recording, config)
    }

    /// Returns the prefix to use, having checked as much as `owner` expects.
    fn prepare_output(&self, prefix: &Path, owner: Owner) -> Result<PathBuf, Error> {
        let mut prefix = prefix.to_owned();
        if self.is_forked {
            // With its parent's prefix and rank, the child would overwrite its parent's trace.
            let own = format!("pid{}", std::process::id());
            prefix = directory_of(&stem(&prefix, 0))
                .join(own)
                .join(name_of(&prefix));
        } else if owner == Owner::Native {
            return Ok(prefix);
        }
        let stem = stem(&prefix, 0);
        let directory = directory_of(&stem);
        let check = || {
            fs::create_dir_all(directory)?;
            Draft::new(&stem)?;
            // The program may change its directory later.
            std::path::absolute(directory)
        };
        let directory = check().map_err(|error| Error::writing(directory, &error))?;
        Ok(directory.join(name_of(&prefix)))
    }
}

fn install_process_handlers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        facts::mark_recorder();
        crate::os::at_exit(super::exit::save);
        #[cfg(unix)]
        super::fork::install();
    });
}
