//! Decides which process is the run, when a script or a driver has started many.
//!
//! Its trace goes into the run's directory, along with those of its fellow ranks. Others that did
//! some work keep a subdirectory, and the small commands that scripts are full of are dropped.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use scope_trace::output::{directory_of, with_suffix};
use scope_trace::supervisor::Supervisor;

use super::directory;
use super::process::{Facts, Process};
use crate::error::{At, Result};
use crate::output::sink;

/// A process that recorded no call and took less CPU time than this is not worth a trace.
pub(super) const NOTABLE_NS: i64 = 50_000_000;
/// A launcher that we do not know, or the script around one, may take this much CPU time, and
/// its ranks still come first.
const LAUNCHER_NS: i64 = 1_000_000_000;

#[derive(Default)]
pub(super) struct Sorted {
    /// The process that is the run, or its ranks.
    pub main: Vec<Facts>,
    /// With their subdirectories, the busiest first.
    pub others: Vec<(Facts, PathBuf)>,
    pub dropped: Vec<Facts>,
}

impl Sorted {
    pub(super) fn mpi_size(&self) -> Option<u32> {
        self.main.iter().find_map(|facts| facts.mpi_size)
    }
}

pub(super) fn sort_out(supervisor: &Supervisor) -> Result<Sorted> {
    let top = &supervisor.directory;
    let folders = directory::subdirectories(top, |rank| rank == supervisor.rank);
    let mut files = directory::files(top, |rank| supervisor.rank.is_none_or(|own| own == rank));
    files.extend(folders.iter().flat_map(|it| directory::files(it, |_| true)));

    let mut groups = in_groups(ended_processes(&files)?);
    groups.sort_by_cached_key(|group| importance(group, top));
    let main = groups.pop().unwrap_or_default();
    let mut sorted = Sorted::default();
    // The others go first, since one of them may be in the place of the main one.
    for group in groups.into_iter().rev() {
        if !group.iter().any(|process| is_notable(&process.facts)) {
            group.iter().try_for_each(|it| it.remove().at(&it.path))?;
            sorted.dropped.extend(group.into_iter().map(|it| it.facts));
            continue;
        }
        let place = place_for(&group[0], supervisor)?;
        group
            .iter()
            .try_for_each(|it| it.move_to(&place).at(&it.path))?;
        let mut facts = group[0].facts.clone();
        facts.cpu_ns = group.iter().map(|process| process.facts.cpu_ns).sum();
        sorted.others.push((facts, place));
    }
    main.iter()
        .try_for_each(|it| it.move_to(top).at(&it.path))?;
    sorted.main.extend(main.into_iter().map(|it| it.facts));
    sorted
        .others
        .sort_by_key(|(facts, _)| Reverse(facts.cpu_ns));
    folders
        .iter()
        .for_each(|it| directory::remove_if_unused(it));
    Ok(sorted)
}

/// One that outlives the program, as a daemon does, is left to go on.
fn ended_processes(files: &[PathBuf]) -> Result<Vec<Process>> {
    let has_ended = |path: &&PathBuf| match path.is_dir() {
        true => !directory::is_live_journal(path),
        false => path.extension().is_some_and(|ending| ending == "spt"),
    };
    let open = |path: &PathBuf| {
        let opened = Process::open(path).at(path);
        opened.map_err(|error| sink::warn(&error.to_string())).ok()
    };
    let all = files.iter().filter(has_ended).filter_map(open);
    let (mut processes, traces): (Vec<_>, Vec<_>) = all.partition(Process::is_journal);
    let journals: HashSet<_> = processes.iter().map(|it| it.facts.recording_id).collect();
    for trace in traces {
        // A program that flushed has a snapshot, and a journal that goes on from there.
        if journals.contains(&trace.facts.recording_id) {
            trace.remove().at(&trace.path)?;
        } else {
            processes.push(trace);
        }
    }
    Ok(processes)
}

/// The ranks of one launch make one group, and every other process its own.
fn in_groups(mut processes: Vec<Process>) -> Vec<Vec<Process>> {
    processes.sort_by_key(|process| process.facts.began_ns);
    let mut launches = BTreeMap::<_, Vec<Process>>::new();
    // Not every launcher tells its launches apart, but a rank's second process is of the second.
    let mut turns = BTreeMap::<_, u32>::new();
    let mut groups = Vec::new();
    for process in processes {
        match process.facts.launch.clone() {
            Some(launch) => {
                let turn = turns
                    .entry((launch.clone(), process.trace_name().ok()))
                    .or_default();
                *turn += 1;
                launches.entry((launch, *turn)).or_default().push(process);
            }
            None => groups.push(vec![process]),
        }
    }
    groups.extend(launches.into_values());
    groups
}

/// What has regions or MPI calls comes first, then what took the most CPU time. Where all took next
/// to none, it is what the user named, after its last `exec`.
fn importance(group: &[Process], top: &Path) -> impl Ord + use<> {
    let facts = || group.iter().map(|process| &process.facts);
    let cpu_ns: i64 = facts().map(|it| it.cpu_ns).sum();
    let weight = match cpu_ns {
        _ if group.len() > 1 => cpu_ns.max(LAUNCHER_NS),
        ..NOTABLE_NS => 0,
        _ => cpu_ns,
    };
    (
        facts().any(|it| it.has_calls),
        weight,
        directory_of(&group[0].path) == top,
        facts().map(|it| it.began_ns).max(),
    )
}

fn is_notable(facts: &Facts) -> bool {
    facts.has_calls || facts.cpu_ns >= NOTABLE_NS
}

/// A subdirectory in which it replaces no other trace.
fn place_for(process: &Process, supervisor: &Supervisor) -> Result<PathBuf> {
    let own = supervisor.subdirectory(&process.facts.pid, &process.facts.program);
    let name = process.trace_name().at(&process.path)?;
    let mut place = own.clone();
    for number in 2.. {
        let trace = place.join(&name);
        if trace == process.path || !trace.exists() {
            break;
        }
        place = with_suffix(&own, &format!("-{number}"));
    }
    Ok(place)
}
