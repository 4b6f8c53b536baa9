//! What a reader makes of one file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use scope_trace::ids::NodeId;
use scope_trace::{Extras, RegionInfo};

use super::companion::Companion;
use super::rank::{Rank, Thread, hull};

/// The key of a run's metadata that says why calls are missing. A profile of the run keeps it.
pub(crate) const INCOMPLETE: &str = "scope_incomplete";
pub(crate) const SALVAGED: &str = "what was salvaged from a damaged file";
pub(crate) const UNFINISHED: &str = "a snapshot of a run that has not finished";
pub(crate) const WITHOUT_EXTRAS: &str = "a run whose .spx data is damaged or does not match";

/// What one file holds.
#[derive(Debug, Default)]
pub(crate) struct Input {
    pub parts: Vec<Part>,
    pub warnings: Vec<String>,
    pub metadata: BTreeMap<String, String>,
    /// The file, if it is an HDF5 profile.
    pub profile: Option<PathBuf>,
    /// Whether it has no clocks to align or ranks to count, as when an import already did.
    pub is_settled: bool,
}

/// The metadata of an input that `lacks_calls` for this `reason`, or does not.
pub(crate) fn incomplete_if(lacks_calls: bool, reason: &str) -> BTreeMap<String, String> {
    BTreeMap::from_iter(lacks_calls.then(|| (INCOMPLETE.to_owned(), reason.to_owned())))
}

/// A rank whose region indices still point into a table of its own.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub regions: Vec<RegionInfo>,
    /// Whether some of them stand for code, and are still to get their final names.
    pub has_code_regions: bool,
    pub rank: Rank,
}

impl Part {
    /// The rank that `extras` describe, as yet without its calls.
    pub(crate) fn of_extras(id: u32, extras: Extras, companion: Companion) -> Self {
        // No `..`, so that a new section cannot be forgotten here.
        let Extras {
            recording_id: _,
            mut regions,
            threads,
            slices: _,
            metadata,
            wall_anchor,
            clock_offsets,
            dropped,
            ended,
            frames,
            totals,
            summary,
            counts,
            usage,
            modules: _,
            code,
            symbols: _,
            sampling: _,
            unknown: _,
        } = extras;
        for region in code.throttled {
            regions[region as usize].is_throttled = true;
        }
        let mut trees = summary.map(|summary| summary.trees.into_iter());
        let threads = (0..).zip(threads).map(|(id, thread)| {
            let summary = trees.as_mut().and_then(Iterator::next);
            let stats = summary.iter().flatten().map(|node| node.stats);
            Thread {
                name: thread.name,
                native_id: thread.native_id,
                is_main: thread.is_main,
                span: hull(stats.map(|stats| stats.first_start..stats.last_end)),
                id: Some(id),
                summary,
                ..Thread::default()
            }
        });
        let mut threads = Vec::from_iter(threads);
        for it in counts {
            let counts = &mut threads[it.thread as usize].summary_counts;
            counts.push((NodeId(it.node), it.counts));
        }
        let rank = Rank {
            id,
            threads,
            usage,
            dropped,
            ended,
            metadata,
            totals,
            clock_offsets,
            wall_anchor,
            frame_count: frames.list.len(),
            companion: Some(companion),
            ..Rank::default()
        };
        Self {
            regions,
            has_code_regions: !code.regions.is_empty(),
            rank,
        }
    }
}
