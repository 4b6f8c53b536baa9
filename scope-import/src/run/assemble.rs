//! Joins what was read from each file into one run.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scope_trace::RegionInfo;

use super::lists::{abridged, range_list};
use super::model::Run;
use super::window::{RANK_TIME, Window};
use super::{align, jobs, merge};
use crate::error::{Error, Result};
use crate::input::{Input, Part, RANKS_AT_ONCE, Rank};

/// How the warning about missing ranks begins.
const MISSING: &str = "missing:";
const ONLY_A_WINDOW: &str = "the profile holds only a window of its run:";

#[derive(Default)]
pub(super) struct Assembly {
    run: Run,
    region_ids: FxHashMap<String, u32>,
    ranks: BTreeMap<u32, Rank>,
    /// Whether some input has not had its clocks aligned and its ranks counted.
    is_unsettled: bool,
    merge: Option<Merge>,
}

/// The profile that the inputs are joined with.
struct Merge {
    path: PathBuf,
    ranks: BTreeMap<u32, Rank>,
    /// How many of the run's regions are its.
    regions: u32,
}

impl Assembly {
    pub(super) fn add(&mut self, input: Input) -> Result<()> {
        self.is_unsettled |= !input.is_settled;
        self.run.notes.extend(input.warnings);
        self.run.profiles.extend(input.profile);
        for (key, value) in input.metadata {
            self.run.metadata.entry(key).or_insert(value);
        }
        input
            .parts
            .into_iter()
            .try_for_each(|part| self.add_part(part))
    }

    /// Takes all that was added so far as the profile at `path`, to be joined with what follows.
    pub(super) fn begin_merge(&mut self, path: &Path) {
        let (ranks, regions) = (
            std::mem::take(&mut self.ranks),
            self.run.regions.len() as u32,
        );
        self.merge = Some(Merge {
            path: path.to_owned(),
            ranks,
            regions,
        });
    }

    fn add_part(
        &mut self,
        Part {
            regions, mut rank, ..
        }: Part,
    ) -> Result<()> {
        // Regions are entered in the order of their calls, so that a profile written from this
        // run, which keeps that order, gives the same table.
        let mut ids = vec![None; regions.len()];
        let mut renumber = |region: &mut u32| {
            let local = *region as usize;
            *region = *ids[local].get_or_insert_with(|| self.intern(&regions[local]));
        };
        let mut slices: Vec<_> = rank
            .threads
            .iter_mut()
            .flat_map(|t| &mut t.slices)
            .collect();
        slices.sort_by_key(|slice| slice.row);
        slices
            .into_iter()
            .for_each(|slice| renumber(&mut slice.region.0));
        let nodes = rank
            .threads
            .iter_mut()
            .flat_map(|t| t.summary.iter_mut().flatten());
        nodes.for_each(|node| renumber(&mut node.region));
        rank.totals.for_each_region(&mut renumber);
        let blocks = rank
            .companion
            .iter()
            .flat_map(|companion| companion.blocks());
        let regional = Vec::from_iter(blocks.map(|it| it.kind).filter(|it| it.is_regional()));
        // The totals have named the regions of the kinds that we know. Others may name any.
        if !regional.iter().all(|kind| kind.is_known()) {
            (0..regions.len() as u32).for_each(|mut region| renumber(&mut region));
        }
        if let Some(merge) = &self.merge
            && let Some(&clash) = ids.iter().flatten().find(|&&id| id < merge.regions)
        {
            let (name, other) = (self.run.name(clash), rank.sources[0].path().display());
            let cause =
                format!("has a region {name:?}, and so does {other}; they cannot be merged");
            return Err(Error::file(&merge.path, cause));
        }
        if (rank.is_summary() || !regional.is_empty())
            && let Some(companion) = &mut rank.companion
        {
            companion.region_ids = ids;
        }

        match self.ranks.entry(rank.id) {
            Entry::Vacant(place) => drop(place.insert(rank)),
            Entry::Occupied(taken) => {
                let (id, other) = (rank.id, taken.get().sources[0].path().display());
                let cause =
                    format!("holds rank {id}, and so does {other}; a run has one file per rank");
                return Err(Error::file(rank.sources[0].path(), cause));
            }
        }
        Ok(())
    }

    fn intern(&mut self, region: &RegionInfo) -> u32 {
        let regions = &mut self.run.regions;
        let Some(&id) = self.region_ids.get(&region.name) else {
            self.region_ids
                .insert(region.name.clone(), regions.len() as u32);
            regions.push(region.clone());
            return regions.len() as u32 - 1;
        };
        regions[id as usize].is_throttled |= region.is_throttled;
        let known = &mut regions[id as usize].locations;
        for location in &region.locations {
            // A rank without its `.spx` file knows the same place, but only by file and line.
            let is_vague = location.column.is_none() && location.end_line.is_none();
            let covers = |other: &scope_trace::Location| {
                other == location
                    || is_vague && other.file == location.file && other.line == location.line
            };
            if !known.iter().any(covers) {
                known.push(location.clone());
            }
        }
        id
    }

    pub(super) fn finish(mut self, inputs: &[PathBuf]) -> Result<Run> {
        let mut run = self.run;
        for (id, driver) in self.merge.into_iter().flat_map(|merge| merge.ranks) {
            let rank = match self.ranks.remove(&id) {
                Some(native) => merge::join(driver, native, &mut run.notes)?,
                None => driver,
            };
            self.ranks.insert(id, rank);
        }
        run.ranks = self.ranks.into_values().collect();
        for batch in run.ranks.chunks_mut(RANKS_AT_ONCE) {
            batch.par_iter_mut().try_for_each(Rank::survey_samples)?;
        }
        if run.ranks.is_empty()
            && run.incompleteness().is_some()
            && let Some(cause) = run.notes.first()
        {
            return Err(Error::usage(format!("nothing could be salvaged: {cause}")));
        }
        let is_unsettled = self.is_unsettled || run.profiles.len() > 1;
        // The ranks that one profile lacked may be in another input.
        run.notes
            .retain(|note| !(is_unsettled && note.starts_with(MISSING)));
        run.notes = abridged(
            std::mem::take(&mut run.notes),
            "warnings about the input files",
        );
        if let Some(first) = run.ranks.first() {
            let started = first.wall_anchor.map(|anchor| timestamp(anchor.unix_ns));
            // The settings of the frame export and the time in a window are the rank's own business.
            let facts = first
                .metadata
                .clone()
                .into_iter()
                .filter(|(key, _)| key != "frame_export" && key != RANK_TIME);
            for (key, value) in facts.chain(started.map(|time| ("timestamp".to_owned(), time))) {
                run.metadata.entry(key).or_insert(value);
            }
        }
        if is_unsettled {
            jobs::refuse_mix(&run.ranks)?;
            let is_one_by_choice = run.ranks.len() == 1 && !inputs.iter().any(|path| path.is_dir());
            let missing = missing_ranks(&run).filter(|_| !is_one_by_choice);
            run.notes.extend(missing);
            let estimates = align::align(&mut run.ranks);
            run.notes.extend(estimates);
            run.notes.extend(jobs::suspect_mix(&mut run.ranks));
        }
        // What a profile says of itself is kept apart, so that its metadata is that of its traces.
        let label = run
            .metadata
            .remove("label")
            .filter(|label| !label.is_empty());
        run.origin = run
            .metadata
            .remove("start_time_ns")
            .and_then(|time| time.parse().ok());
        run.metadata.retain(|key, _| {
            !matches!(
                key.as_str(),
                "source" | "trace_format_version" | "scope_ended"
            )
        });
        run.label = label
            .or_else(|| inputs.first().map(|path| name_of(path)))
            .unwrap_or_default();
        run.window = Window::read(&run.metadata);
        if let Some(window) = run.window() {
            let note = format!("{ONLY_A_WINDOW} {window}");
            run.notes
                .retain(|earlier| !earlier.starts_with(ONLY_A_WINDOW));
            run.notes.insert(0, note);
        }
        Ok(run)
    }
}

fn missing_ranks(run: &Run) -> Option<String> {
    let (mut gaps, mut next) = (Vec::new(), 0);
    for id in run.ranks.iter().map(|rank| rank.id).chain(run.size()) {
        if id > next {
            gaps.push(next..=id - 1);
        }
        next = next.max(id.saturating_add(1));
    }
    let present = scope_trace::table::units::counted(run.ranks.len() as u64, "rank");
    (!gaps.is_empty()).then(|| {
        format!(
            "{MISSING} {}; statistics cover the {present} present",
            range_list(&gaps)
        )
    })
}

fn name_of(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = if path.is_dir() {
        path.file_name()
    } else {
        path.file_stem()
    };
    name.unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

fn timestamp(unix_ns: i64) -> String {
    let time = chrono::DateTime::from_timestamp_nanos(unix_ns).naive_utc();
    let seconds = chrono::SubsecRound::trunc_subsecs(time, 0);
    format!("{seconds:?}+00:00")
}
