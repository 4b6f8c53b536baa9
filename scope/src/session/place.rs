//! Where a session's files go: at its prefix, unless they would replace another live process's.
//!
//! A program that starts another passes its settings on, so both ask for `traces/run_rank00000`.
//! The first to start keeps that name, and the other writes `traces/pid4242/run_rank00000`. The
//! ranks of a launch move together, to `traces/job1f2e3d4c/`. A process that has ended claims
//! nothing, so a rerun replaces its trace.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;
use std::{fs, process};

use scope_trace::launcher::{self, Launch};
use scope_trace::output::{directory_of, hash, name_of, stem, with_suffix};

#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
use super::claim;
use crate::error::warn;
use crate::settings::Config;

/// Elsewhere every claim succeeds, and [`Place::make_way`] is the only guard.
#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
mod claim {
    pub(super) fn take(_: &std::path::Path, _: &str) -> bool {
        true
    }

    pub(super) fn is_another_launchs(_: &std::path::Path, _: &str) -> bool {
        false
    }
}

/// What the MPI wrappers agreed on. It tells launches apart where their launcher does not.
pub(super) static WORLD_ID: OnceLock<u64> = OnceLock::new();

#[derive(Debug, Default)]
pub(super) struct Place {
    /// The prefix of the settings.
    asked: PathBuf,
    rank: u32,
    aside: Option<Aside>,
    /// The trace as this session last saw it, if there was one.
    seen: Option<Stamp>,
    has_told: bool,
}

#[derive(Clone, Copy, Debug)]
enum Aside {
    Process,
    /// With the hash of the launch's mark.
    Launch(u64),
}

/// The length of a file, and when it was written.
type Stamp = (u64, SystemTime);

impl Place {
    /// Finds the place of `rank`, unless this is it already.
    pub(super) fn settle(&mut self, config: &Config, rank: u32) {
        // Until MPI tells them better, all ranks of an unknown launcher take themselves for 0.
        let is_guess = config.rank.is_none() && launcher::rank().is_none();
        if self.asked != config.output || self.rank != rank || is_guess && self.aside.is_some() {
            if self.aside.is_some() {
                // Only if it is empty.
                let _ = fs::remove_dir(directory_of(&self.stem()));
            }
            *self = Self::claim(&config.output, rank);
        }
        if config.journal {
            self.create_directory();
        }
    }

    fn claim(prefix: &Path, rank: u32) -> Self {
        let mut place = Self {
            asked: prefix.to_owned(),
            rank,
            ..Self::default()
        };
        let launch = Launch::current();
        let mark = launch.as_ref().map_or("", |launch| &launch.mark);
        let is_in_team = launch
            .as_ref()
            .is_some_and(|it| it.is_team() && it.rank == rank);
        if is_in_team && claim::is_another_launchs(&stem(prefix, 0), mark) {
            place.aside = Some(Aside::Launch(hash(mark.as_bytes())));
        }
        if !claim::take(&place.stem(), mark) {
            place.aside = Some(Aside::Process);
        }
        place.look();
        place
    }

    /// The prefix that the files really have.
    pub(super) fn prefix(&self) -> PathBuf {
        let Some(subdirectory) = self.subdirectory() else {
            return self.asked.clone();
        };
        let directory = directory_of(&stem(&self.asked, 0)).join(subdirectory);
        directory.join(name_of(&self.asked))
    }

    /// `config`, with a name for the frame export that is set apart as the trace is.
    pub(super) fn for_export(&self, config: &Config) -> Config {
        let mut config = config.clone();
        if let Some(name) = self.subdirectory() {
            config.profiling.output = with_suffix(&config.profiling.output, &format!("_{name}"));
        }
        config
    }

    /// Runs before a save. Claims do not reach other hosts, so a trace that has appeared since
    /// [`look`](Self::look) may still be somebody else's.
    pub(super) fn make_way(&mut self) {
        let found = self.stamp();
        if found.is_some() && found != self.seen && !matches!(self.aside, Some(Aside::Process)) {
            (self.aside, self.has_told) = (Some(Aside::Process), false);
        }
        self.create_directory();
        let speaks = match self.aside {
            Some(Aside::Process) => true,
            Some(Aside::Launch(_)) => self.rank == 0,
            None => false,
        };
        // Whoever names a job expects it to have many processes.
        if speaks && !self.has_told && launcher::job().is_none() {
            self.has_told = true;
            warn(format_args!(
                "another process also writes {}.spt, so this trace goes to {}",
                stem(&self.asked, self.rank).display(),
                directory_of(&self.stem()).display(),
            ));
        }
    }

    /// Takes the trace that is there now for one that may be replaced.
    pub(super) fn look(&mut self) {
        self.seen = self.stamp();
    }

    fn subdirectory(&self) -> Option<String> {
        Some(match self.aside? {
            Aside::Process => format!("pid{}", process::id()),
            Aside::Launch(mark) => format!("job{:08x}", WORLD_ID.get().unwrap_or(&mark) >> 32),
        })
    }

    /// If this fails, so does the write that follows, and that says why.
    fn create_directory(&self) {
        if self.aside.is_some() {
            let _ = fs::create_dir(directory_of(&self.stem()));
        }
    }

    fn stem(&self) -> PathBuf {
        stem(&self.prefix(), self.rank)
    }

    fn stamp(&self) -> Option<Stamp> {
        let trace = fs::metadata(with_suffix(&self.stem(), ".spt")).ok()?;
        trace
            .is_file()
            .then_some((trace.len(), trace.modified().ok()?))
    }
}
