//! Reads scope-profiler's HDF5 profiles, schemas 2 and 3, with our extras if they have them.

use std::collections::BTreeMap;

use rayon::prelude::*;
use scope_trace::tree::{Node, Stats};

use super::events::Events;
use super::extras::Extras;
use super::index::{Index, IndexRow, Threads};
use super::open::open;
use super::values;
use crate::error::{At, Result};
use crate::input::parts::scan::{Lane, Piece, Scan, losses};
use crate::input::parts::{
    Input, Options, Part, RANKS_AT_ONCE, Rank, SALVAGED, Source, Thread, WITHOUT_EXTRAS,
    incomplete_if,
};

pub(crate) const MAGIC: &[u8; 8] = b"\x89HDF\r\n\x1a\n";

/// The keys of `/metadata` that go by another name in an `.spx` file.
pub(crate) const METADATA_ALIASES: [(&str, &str); 2] =
    [("hostname", "host"), ("working_directory", "directory")];

/// A thread id beyond the thread table is accepted up to this.
const MAX_UNLISTED_THREAD: usize = 1 << 16;

/// Hands the profile to `gather`, a few ranks at a time.
pub(crate) fn read(
    mut source: Source,
    options: &Options,
    gather: &mut impl FnMut(Input) -> Result<()>,
) -> Result<()> {
    let path = &source.path().to_owned();
    let (file, caveats) = open(&source.file, options)?;
    gather(caveats)?;
    let schema = schema(&file).at(path)?;
    let is_aggregate = values::attribute(&file, "storage_layout").as_deref() == Some("aggregate");
    let events = (!is_aggregate)
        .then(|| Events::open(&file, schema, &mut source))
        .transpose()
        .at(path)?;

    let mut warnings = Vec::new();
    let extras = Extras::open(&file, &mut warnings).unwrap_or_else(|cause| {
        warnings.push(format!("{}: /scope is left out: {cause}", path.display()));
        None
    });
    let profile = ProfileFile {
        index: Index::read(&file, path, is_aggregate, &mut warnings).at(path)?,
        threads: Threads::read(&file).at(path)?,
        events,
        extras,
        source,
        options,
    };
    let is_settled = profile.extras.is_some();
    let lost_extras = !is_settled && file.link_exists("scope");
    let (mut metadata, file) = (metadata(&file), Some(path.clone()));
    metadata.extend(incomplete_if(lost_extras, WITHOUT_EXTRAS));
    gather(Input {
        warnings,
        metadata,
        profile: file,
        is_settled,
        parts: Vec::new(),
    })?;

    let mut rows = profile.index.rows_by_rank();
    for rank in profile.extras.iter().flat_map(Extras::ranks) {
        rows.entry(rank).or_default();
    }
    for batch in Vec::from_iter(rows).chunks(RANKS_AT_ONCE) {
        let inputs: Vec<_> = batch
            .par_iter()
            .map(|(id, rows)| profile.rank(*id, rows))
            .collect();
        inputs.into_iter().try_for_each(|input| {
            gather(Input {
                is_settled,
                ..input?
            })
        })?;
    }
    Ok(())
}

fn schema(file: &hdf5::File) -> Result<u8, String> {
    let has_rank_groups = || {
        file.member_names()
            .is_ok_and(|names| names.iter().any(|name| name.starts_with("rank")))
    };
    match values::attribute(file, "scope_profiler_schema").as_deref() {
        Some("2") => Ok(2),
        Some("3") => Ok(3),
        None if !has_rank_groups() => Err(
            "is an HDF5 file, but no profile: it lacks the scope_profiler_schema attribute".into(),
        ),
        other => Err(format!(
            "is a profile of schema {}, and only schemas 2 and 3 can be read",
            other.unwrap_or("1")
        )),
    }
}

fn metadata(file: &hdf5::File) -> BTreeMap<String, String> {
    let Ok(group) = file.group("metadata") else {
        return BTreeMap::new();
    };
    let entry = |key: String| {
        let value = values::attribute(&group, &key)?;
        let alias = METADATA_ALIASES.iter().find(|(theirs, _)| *theirs == key);
        Some((alias.map_or(key, |(_, ours)| (*ours).to_owned()), value))
    };
    group
        .attr_names()
        .into_iter()
        .flatten()
        .filter_map(entry)
        .collect()
}

struct ProfileFile<'a> {
    source: Source,
    options: &'a Options,
    index: Index,
    threads: Threads,
    /// `None` in the aggregate layout.
    events: Option<Events>,
    extras: Option<Extras>,
}

impl ProfileFile<'_> {
    fn rank(&self, id: u32, rows: &[&IndexRow]) -> Result<Input> {
        let mut warnings = Vec::new();
        let own = self
            .extras
            .as_ref()
            .map(|extras| extras.part(&self.source, id, rows.len()));
        let own = own.transpose().unwrap_or_else(|cause| {
            warnings.push(format!(
                "{cause}; the threads and frames of rank {id} are left out"
            ));
            None
        });
        let has_extras = own.is_some();
        let (mut part, regions) = own.unwrap_or_else(|| {
            let regions = rows.iter().map(|row| self.index.region(row)).collect();
            let rank = Rank {
                id,
                threads: self.threads.of_rank(id),
                ..Rank::default()
            };
            (
                Part {
                    has_code_regions: false,
                    regions,
                    rank,
                },
                (0..rows.len() as u32).collect(),
            )
        });
        part.rank.sources.push(self.source.clone());

        let mut faults = 0;
        if let Some(events) = &self.events {
            // Our own profile of one thread needs no look at the ids, unless it has tasks.
            let only_thread = (has_extras && part.rank.threads.len() == 1).then_some(0);
            let scan = |(position, (row, &region)): (usize, (&&IndexRow, _))| {
                let scan = Scan::new(&self.source.spill, region, position as u32);
                events.scan(
                    scan,
                    row,
                    &self.index,
                    only_thread,
                    &self.source,
                    self.options,
                )
            };
            let scans: Vec<_> = rows
                .par_iter()
                .zip(&regions)
                .enumerate()
                .map(scan)
                .collect();
            let mut pieces = Vec::new();
            for scan in scans {
                let scan = scan?;
                faults += scan.faults;
                pieces.extend(scan.into_pieces());
            }
            warnings.extend(losses(self.source.path(), faults));
            self.distribute(pieces, &mut part.rank)
                .at(self.source.path())?;
            // A sampled run can have several threads and no calls, and so no ids of theirs.
            if !events.has_thread_ids() && only_thread.is_some() {
                part.rank
                    .threads
                    .iter_mut()
                    .for_each(|thread| thread.id = None);
            }
        } else if !part.rank.is_summary() {
            flatten(
                &mut part.rank,
                rows.iter().zip(regions).map(|(row, id)| (id, row.stats())),
            );
        }
        let mut metadata = incomplete_if(self.extras.is_some() && !has_extras, WITHOUT_EXTRAS);
        metadata.extend(incomplete_if(faults > 0, SALVAGED));
        Ok(Input {
            parts: vec![part],
            warnings,
            metadata,
            ..Input::default()
        })
    }

    /// Gives each piece to its thread, and makes a thread of each lane that has none yet.
    fn distribute(&self, pieces: Vec<Piece>, rank: &mut Rank) -> Result<(), String> {
        let listed = rank.threads.iter().enumerate();
        let mut threads: BTreeMap<Lane, usize> = listed
            .map(|(index, thread)| ((thread.id.map_or(-1, i64::from), -1), index))
            .collect();
        let lanes: std::collections::BTreeSet<_> = pieces.iter().map(|piece| piece.lane).collect();
        let most = rank.threads.len().max(MAX_UNLISTED_THREAD) as i64;
        for lane @ (thread, task) in lanes {
            if thread >= most || task > i64::from(u32::MAX) {
                return Err(format!(
                    "has calls of thread {thread}, task {task}, which do not exist"
                ));
            }
            threads.entry(lane).or_insert_with(|| {
                let (id, task) = (thread.try_into().ok(), task.try_into().ok());
                let name = task.map(|task| self.threads.task_name(rank.id, task));
                let is_main = task.is_none() && !rank.threads.iter().any(|thread| thread.is_main);
                let name = name.unwrap_or_default();
                rank.threads.push(Thread {
                    name,
                    is_main,
                    id,
                    task,
                    ..Thread::default()
                });
                rank.threads.len() - 1
            });
        }
        for piece in pieces {
            let thread = threads[&piece.lane];
            piece.give_to(&mut rank.threads[thread]);
        }
        Ok(())
    }
}

/// The aggregate layout has no paths, so each region stands as a root of its own.
fn flatten(rank: &mut Rank, regions: impl Iterator<Item = (u32, Stats)>) {
    let nodes = regions.map(|(region, stats)| Node::new(None, region, stats));
    rank.threads = vec![Thread {
        is_main: true,
        summary: Some(nodes.collect()),
        ..Thread::default()
    }];
    rank.is_flat = true;
}
