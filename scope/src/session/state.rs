//! One session, as every language's interface sees it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use scope_core::Region;
use scope_core::clock::now_ns;
use scope_core::record::{Recording, Storage, registry, thread};
use scope_trace::Ended;
use scope_trace::log::{Ending, Note, Notebook, Snapshot};
use scope_trace::output::{stem, with_suffix};
use scope_trace::steps::{RunningTable, TableOptions};
use scope_trace::sync::Unpoisoned;
use scope_trace::tree::Stats;

use super::owner::Owner;
use super::place::Place;
use super::storage;
use crate::error::{Error, warn};
use crate::sample::Sampler;
use crate::settings::Config;
use crate::usage::Accountant;

const NO_FRAME_TIMES: &str = "memory ran out, so some frames lack region times; totals are exact";

/// A recording, and where it goes.
///
/// In the child of a fork it belongs to the parent, and every method does nothing.
#[derive(Debug)]
pub struct State {
    pub(crate) recording: Arc<Recording>,
    accountant: Arc<Accountant>,
    pid: u32,
    /// Held while saving, so that snapshots, resets and the finish take turns.
    control: Mutex<Control>,
}

#[derive(Debug)]
pub(super) struct Control {
    config: Config,
    owner: Owner,
    rank: u32,
    place: Place,
    pub(super) is_finished: bool,
    /// The program has tried to flush or finish, so the trace is its own to decide on.
    pub(super) was_asked_to_save: bool,
    /// The extent of the last snapshot, unless there was a reset since.
    pub(super) saved: Option<Extent>,
    table: RunningTable,
    sampler: Option<Sampler>,
    #[cfg(target_os = "linux")]
    pulse: Option<super::pulse::Pulse>,
}

impl Control {
    /// Comes before a journal is removed.
    pub(super) fn stop_pulse(&mut self) {
        #[cfg(target_os = "linux")]
        drop(self.pulse.take());
    }

    fn collect_samples(&self) {
        self.sampler
            .iter()
            .filter_map(|sampler| sampler.collect(&self.stem()))
            .for_each(warn);
    }

    pub(super) fn stem(&self) -> PathBuf {
        stem(&self.place.prefix(), self.rank)
    }

    pub(super) fn trace(&self) -> PathBuf {
        with_suffix(&self.stem(), ".spt")
    }
}

static FRESH_STARTS: AtomicU64 = AtomicU64::new(0);

/// How often a session has started or been reset. What is logged only once, such as the name of a
/// communicator, has to be logged again when this changes.
#[inline(always)]
pub fn fresh_starts() -> u64 {
    FRESH_STARTS.load(Ordering::Relaxed)
}

impl State {
    pub(super) fn new(recording: Recording, config: Config) -> Self {
        FRESH_STARTS.fetch_add(1, Ordering::Relaxed);
        let control = Mutex::new(Control {
            config,
            owner: Owner::Mpi,
            rank: 0,
            place: Place::default(),
            is_finished: false,
            was_asked_to_save: false,
            saved: None,
            table: RunningTable::default(),
            sampler: None,
            #[cfg(target_os = "linux")]
            pulse: None,
        });
        Self {
            accountant: Accountant::start(&recording),
            recording: Arc::new(recording),
            pid: std::process::id(),
            control,
        }
    }

    /// Whether annotations record into it.
    pub fn is_active(&self) -> bool {
        thread::epoch() == self.recording.epoch
    }

    /// Who started it, or took it over.
    pub fn owner(&self) -> Owner {
        self.control(|control| control.owner).unwrap_or(Owner::Rust)
    }

    /// The rank that its files are named by.
    pub fn rank(&self) -> u32 {
        self.control(|control| control.rank).unwrap_or(0)
    }

    /// Reads its settings, with the file and the environment applied.
    pub fn config<T>(&self, read: impl FnOnce(&Config) -> T) -> Option<T> {
        self.control(|control| read(&control.config))
    }

    /// The completed calls of `region` on all threads, and how many more are open.
    pub fn stats(&self, region: Region) -> (Stats, u64) {
        self.control(|_| self.recording.book.stats(region.id()))
            .unwrap_or_default()
    }

    /// The region of each open call that an annotation began, thread by thread, outermost first.
    pub fn open_regions(&self) -> Vec<Region> {
        self.control(|_| self.open_by_hand()).unwrap_or_default()
    }

    /// Nobody could have ended the others, such as that of an instrumented main program.
    fn open_by_hand(&self) -> Vec<Region> {
        let regions = self.recording.book.open_regions().into_iter();
        let registry = registry::lock();
        let regions = regions.filter(|&region| !registry.is_code(region));
        regions.map(Region::from_id).collect()
    }

    /// What has completed so far. After the finish it has the trees, and no single calls.
    pub fn snapshot(&self) -> Result<Snapshot, Error> {
        self.control(|control| self.take_snapshot(control, None))
            .unwrap_or(Err(Error::Finished))
    }

    /// The timer table, unless the session has finished.
    pub(super) fn running_table(&self, options: &TableOptions) -> Option<io::Result<String>> {
        self.control(|control| {
            (!control.is_finished).then(|| {
                let (book, regions) = (&self.recording.book, || registry::lock().table());
                let table = (control.table).table(book, control.rank, now_ns(), regions, options);
                if control.table.lacks_frame_times {
                    warn(NO_FRAME_TIMES);
                }
                table
            })
        })?
    }

    /// Saves what has completed so far.
    pub fn flush(&self) -> Result<(), Error> {
        self.flush_as(super::ending::or_signal(Ended::Snapshot))
    }

    /// Saves for a process that may be about to end in this way.
    pub fn flush_as(&self, how: Ended) -> Result<(), Error> {
        self.while_recording(|control| {
            control.was_asked_to_save = true;
            self.save(control, how).map(drop)
        })
    }

    /// Discards what has completed so far.
    pub fn reset(&self) -> Result<(), Error> {
        self.while_recording(|control| {
            (control.saved, control.table) = Default::default();
            control.collect_samples();
            let reset = self.recording.reset();
            FRESH_STARTS.fetch_add(1, Ordering::Relaxed);
            control.sampler.iter().for_each(Sampler::restart_counts);
            self.accountant.restart();
            reset.map_err(|error| Error::writing(&control.trace(), &error))
        })
    }

    /// Saves and stops. Returns the regions of the calls that were still open.
    pub fn finish(&self) -> Result<Vec<Region>, Error> {
        self.finish_as(super::ending::or_signal(Ended::Finished))
    }

    pub(super) fn finish_as(&self, how: Ended) -> Result<Vec<Region>, Error> {
        if self.is_active() {
            if how == Ended::Finished {
                crate::code::end_calls();
            }
            scope_core::live::session_finishing();
        }
        let open = self.control(|control| {
            if control.is_finished {
                return Ok(Vec::new());
            }
            control.was_asked_to_save = true;
            let snapshot = self.save(control, how)?;
            let config = control.place.for_export(&control.config);
            let published = match crate::frames::on_finish(&config, &snapshot) {
                // No second try can mend a setting, so the session ends all the same.
                lasting @ Err(Error::Settings(_)) => lasting,
                other => Ok(other?),
            };
            let open = self.open_by_hand();
            explain_missing_calls(&snapshot, open.is_empty(), control.owner);
            self.end(control, true);
            published.map(|()| open)
        });
        open.unwrap_or(Ok(Vec::new()))
    }

    /// Stops without saving. A journal stays, to be recovered.
    pub(super) fn stop(&self, how: Ended) {
        self.control(|_| self.note_ending(how));
        self.control(|control| self.end(control, false));
    }

    /// Tells a journal that will be left behind that its process was not killed.
    pub(super) fn note_ending(&self, how: Ended) {
        if let Storage::Journal(spool) = self.recording.storage() {
            let time = now_ns();
            spool.note(&Note::Ended { how, time });
        }
    }

    /// Stops, and leaves nothing behind.
    pub(super) fn discard(&self) {
        self.control(|control| self.end(control, true));
    }

    pub(super) fn set_default_rank(&self, rank: u32) {
        self.control(|control| self.set_rank(control, rank));
    }

    /// Applies the settings of whoever starts it or takes it over.
    pub(super) fn configure(&self, config: Config, owner: Owner, rank: u32) -> Result<(), Error> {
        self.while_recording(|control| {
            control.place.settle(&config, config.rank.unwrap_or(rank));
            // Once calls have been folded or have gone to files, there is no way back.
            if let Storage::Memory { .. } = self.recording.storage() {
                let (rank, id) = (config.rank.unwrap_or(rank), self.recording.book.id);
                let storage = storage::choose(&config, &control.place.prefix(), owner, rank, id)?;
                if let Storage::Journal(spool) = &storage {
                    registry::lock().follow(Some(Arc::clone(spool)));
                    #[cfg(target_os = "linux")]
                    {
                        let recording = Arc::clone(&self.recording);
                        control.pulse = super::pulse::Pulse::start(recording, Arc::clone(spool));
                    }
                }
                self.recording.set_storage(storage);
                control.table = RunningTable::default();
            }
            self.recording
                .book
                .ledger(|ledger| crate::frames::on_start(&config, ledger));
            (control.config, control.owner) = (config, owner);
            self.set_rank(control, rank);
            crate::code::follow(&self.recording, &control.stem());
            crate::counters::start(&self.recording, &control.config);
            if control.config.sample && control.sampler.is_none() {
                let started =
                    Sampler::start(&self.recording, &control.stem(), control.config.sample_rate);
                let explain = |error| warn(format_args!("recording without samples: {error}"));
                control.sampler = started.map_err(explain).ok();
                self.accountant.leave_times(control.sampler.is_some());
            }
            Ok(())
        })
    }

    fn set_rank(&self, control: &mut Control, default: u32) {
        control.rank = control.config.rank.unwrap_or(default);
        control.place.settle(&control.config, control.rank);
        if let Storage::Journal(spool) = self.recording.storage() {
            spool.set_output(&control.config.output, control.rank);
        }
    }

    pub(super) fn take_snapshot(
        &self,
        control: &Control,
        how: Option<Ended>,
    ) -> Result<Snapshot, Error> {
        control.collect_samples();
        if !control.is_finished {
            self.accountant.collect(&self.recording.book);
        }
        let ending = how.map(|how| Ending {
            how,
            time: now_ns(),
        });
        let snapshot = Snapshot::take(&self.recording.book, control.rank, ending, || {
            registry::lock().table()
        })
        .map_err(|error| Error::writing(&control.trace(), &error))?;
        if snapshot.lacks_frame_times {
            warn(NO_FRAME_TIMES);
        }
        if snapshot.lacks_side_totals {
            warn("memory ran out, so some totals of messages, call sites or futures are too low");
        }
        Ok(snapshot)
    }

    pub(super) fn save(&self, control: &mut Control, how: Ended) -> Result<Snapshot, Error> {
        let mut snapshot = self.take_snapshot(control, Some(how))?;
        self.recording.update_journal();
        control.place.make_way();
        crate::code::keep_binaries(&control.stem());
        let saved = save_as(&mut snapshot, &control.trace());
        control.place.look();
        saved?;
        control.saved = Some(extent(&snapshot));
        Ok(snapshot)
    }

    fn end(&self, control: &mut Control, remove_journal: bool) {
        control.is_finished = true;
        control.sampler = None;
        control.stop_pulse();
        if self.is_active() {
            registry::lock().follow(None);
            crate::code::unfollow();
            #[cfg(unix)]
            super::signals::enable(None);
            thread::activate(None);
            thread::release_writer();
        }
        self.recording.release_calls();
        match self.recording.storage() {
            Storage::Journal(spool) if remove_journal => spool.remove(),
            Storage::Journal(spool) => spool.close(),
            _ => {}
        }
    }

    pub(super) fn while_recording(
        &self,
        work: impl FnOnce(&mut Control) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let guarded = |control: &mut Control| match control.is_finished {
            true => Err(Error::Finished),
            false => work(control),
        };
        self.control(guarded).unwrap_or(Ok(()))
    }

    pub(super) fn control<T>(&self, work: impl FnOnce(&mut Control) -> T) -> Option<T> {
        let is_ours = self.pid == std::process::id();
        is_ours.then(|| thread::unrecorded(|| work(&mut self.control.lock().unpoisoned())))
    }
}

pub(super) fn save_as(snapshot: &mut Snapshot, trace: &Path) -> Result<(), Error> {
    snapshot
        .save(trace)
        .map_err(|error| Error::writing(trace, &error))
}

/// How many calls, frames and samples a snapshot has.
pub(super) type Extent = [u64; 3];

pub(super) fn extent(snapshot: &Snapshot) -> Extent {
    let samples = snapshot
        .extras
        .totals
        .samples
        .iter()
        .map(|it| it.count)
        .sum();
    [
        snapshot.calls(),
        snapshot.extras.frames.list.len() as u64,
        samples,
    ]
}

fn explain_missing_calls(snapshot: &Snapshot, none_are_open: bool, owner: Owner) {
    let dropped = snapshot.extras.dropped;
    // Fortran and C were told of the refusals as they happened, and may have asked for silence.
    if dropped > 0 && owner != Owner::Native {
        warn(format_args!(
            "{dropped} calls were dropped: memory or disk space ran out, or a signal or fork handler \
             made them while the profiler was at work"
        ));
    } else if extent(snapshot) == [0; 3]
        && snapshot.extras.sampling.is_none()
        && owner == Owner::Rust
    {
        warn(if none_are_open {
            "the session finished with no calls. Was it dropped at once, as by `let _ = ...`? \
             Did the annotated code run while it was active, and after the last reset?"
        } else {
            "the session finished with no calls: its regions were all still open"
        });
    }
}
