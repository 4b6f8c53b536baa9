//! Who may start a session, join it or take it over.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Once};
use std::{env, fs};

use scope_core::record::{Storage, registry, thread};
use scope_trace::launcher;
use scope_trace::os::can_allocate;
use scope_trace::output::{Draft, directory_of, name_of, stem};

use super::current::{Process, with_process};
use super::owner::Owner;
use super::state::State;
use super::{apart, facts};
use crate::error::Error;
use crate::settings::Config;

static SAVES_WHEN_STOPPED: AtomicBool = AtomicBool::new(false);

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

/// Starts a session with `config`, under the settings of the file and the environment.
pub fn start(config: Config, owner: Owner) -> Result<Started, Error> {
    if !thread::CAN_RECORD {
        return Ok(Started::Disabled);
    }
    let started = with_process(|process| process.start(config, owner))?;
    if matches!(started, Started::New(_)) {
        super::copies::session_started();
        super::openmp::session_started();
        scope_core::live::session_started();
    }
    Ok(started)
}

impl Process {
    fn start(&mut self, config: Config, owner: Owner) -> Result<Started, Error> {
        let active = self.active().cloned();
        match (active.as_ref().map(|state| state.owner()), owner) {
            (Some(Owner::Rust | Owner::Native), Owner::Rust) => return Err(Error::AlreadyActive),
            (Some(Owner::Rust), _) | (Some(_), Owner::Mpi | Owner::Process) => {
                return Ok(Started::Joined);
            }
            _ => {}
        }
        if !can_allocate(1 << 20) {
            return Err(Error::OutOfMemory);
        }
        let mut config = config.resolve()?;
        if !config.enabled {
            active.inspect(|state| state.discard());
            return Ok(Started::Disabled);
        }
        config.output = self.prepare_output(&config.output, owner)?;
        let default_rank = self.world_rank.or_else(launcher::rank).unwrap_or(0);
        install_process_handlers();

        // Whoever asks for a summary has more calls than a journal should take.
        let must_go = |state: &State| config.summary && state.config(|it| it.journal) == Some(true);
        let state = match active {
            Some(state) if state.owner().is_stand_in() && !must_go(&state) => state,
            replaced => {
                replaced.inspect(|state| state.discard());
                Arc::new(self.new_state(config.clone()))
            }
        };
        let wants_signals = config.signals;
        let wants_openmp = config.openmp;
        state.configure(config, owner, default_rank)?;
        let has_journal = matches!(state.recording.storage(), Storage::Journal(_));
        SAVES_WHEN_STOPPED.store(wants_signals || has_journal, Relaxed);
        super::openmp::switch(wants_openmp);
        #[cfg(unix)]
        super::signals::enable(wants_signals.then_some(super::exit::save_on_signal));
        thread::activate(Some(Arc::clone(&state.recording)));
        self.latest = Some(Arc::clone(&state));
        Ok(Started::New(state))
    }

    fn new_state(&self, config: Config) -> State {
        registry::lock().forget_session_locations();
        let recording = facts::new_recording();
        recording.book.ledger(|ledger| {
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
        // The program may change its directory later.
        let mut prefix = env::current_dir().unwrap_or_default().join(prefix);
        if let Some(own) = apart::own_prefix(&prefix, owner) {
            prefix = own;
        } else if self.is_forked {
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
            std::path::absolute(directory)
        };
        let directory = check().map_err(|error| Error::writing(directory, &error))?;
        Ok(directory.join(name_of(&prefix)))
    }
}

/// Has the session that is active at exit saved, after the exit handlers that are registered later.
pub fn save_at_exit() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| scope_core::os::at_exit(super::exit::save));
}

/// Whether the latest session leaves a trace even if its process hangs and has to be stopped.
#[inline(always)]
pub fn saves_when_stopped() -> bool {
    SAVES_WHEN_STOPPED.load(Relaxed)
}

fn install_process_handlers() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        save_at_exit();
        #[cfg(unix)]
        super::fork::install();
    });
}
