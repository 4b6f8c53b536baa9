//! Writes `/region_table` and `/rank_region_index`, in the columnar or the aggregate layout.

use std::collections::BTreeSet;

use hdf5::Group;
use scope_trace::ids::RegionId;
use scope_trace::tree::Stats;

use super::carried::{Annotations, Carried};
use super::columns::{column, text};
use super::events::{self, Written};
use super::target::Target;
use crate::analysis::profile::Profile;
use crate::run::Run;

/// The regions of a rank's rows, in their order. `rank` is an index into [`Run::ranks`].
pub(super) fn regions(run: &Run, profile: &Profile, rank: usize) -> Vec<RegionId> {
    if run.is_summary() {
        return profile
            .regions_of_rank(rank)
            .iter()
            .map(|&(region, _)| RegionId(region))
            .filter(|&region| run.is_recorded(region))
            .collect();
    }
    events::rows(&run.ranks()[rank])
        .iter()
        .map(|row| row.region)
        .collect()
}

struct RegionTotals {
    rank: u32,
    region: RegionId,
    stats: Stats,
}

pub(super) fn write(
    &Target { run, file, .. }: &Target,
    profile: &Profile,
    written: &[Written],
    carried: &mut Carried,
) -> hdf5::Result<()> {
    let mut rows = Vec::with_capacity(written.len());
    for (index, rank) in run.ranks().iter().enumerate() {
        let sums = profile.regions_of_rank(index);
        rows.extend(regions(run, profile, index).into_iter().map(|region| {
            let stats = sums[sums.partition_point(|&(other, _)| other < region.0)].1;
            RegionTotals {
                rank: rank.id,
                region,
                stats,
            }
        }));
    }
    // Upstream fails on a name without calls, as a window or side data can leave in the run.
    let called = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row.region)));
    let names = file.create_group("region_table")?;
    column(&names, "names", &called, |&region| {
        text(run.name_of(region))
    })?;
    let place = |row: &RegionTotals| called.partition_point(|&other| other < row.region) as u32;
    let index = file.create_group("rank_region_index")?;
    column(&index, "ranks", &rows, |row| row.rank)?;
    column(&index, "region_ids", &rows, place)?;
    if run.is_summary() {
        write_aggregates(&index, &rows)?;
        // Upstream has the columns of the other layout here too, empty.
        rows.clear();
    }

    column(&index, "event_offsets", written, |row| row.offset)?;
    column(&index, "event_counts", written, |row| row.calls)?;
    column(&index, "summary_statistics", written, |row| row.statistics)?;
    column(&index, "exclusive_totals", &rows, |row| {
        row.stats.exclusive_ns
    })?;
    let location = |row: &RegionTotals| run.location_of(row.region);
    column(&index, "source_files", &rows, |row| {
        text(location(row).map_or("", |at| &at.file))
    })?;
    let line = |row: &RegionTotals| location(row).and_then(|at| at.line).map_or(-1, i64::from);
    column(&index, "source_lines", &rows, line)?;

    for (row, _) in rows
        .iter()
        .zip(written)
        .filter(|(_, written)| !written.is_in_file_order)
    {
        carried.forget_event_metadata(run, row.rank, row.region.0);
    }
    let annotations =
        |row: &RegionTotals| -> &Annotations { carried.annotations(row.rank, row.region.0) };
    let list = |json: &str| text(if json.is_empty() { "[]" } else { json });
    column(&index, "source_texts", &rows, |row| {
        text(&annotations(row).source_text)
    })?;
    column(&index, "tags", &rows, |row| list(&annotations(row).tags))?;
    column(&index, "event_metadata", &rows, |row| {
        list(&annotations(row).event_metadata)
    })
}

fn write_aggregates(index: &Group, rows: &[RegionTotals]) -> hdf5::Result<()> {
    column(index, "aggregate_counts", rows, |row| row.stats.calls)?;
    column(index, "aggregate_totals", rows, |row| row.stats.total_ns)?;
    column(index, "aggregate_minimums", rows, |row| row.stats.min_ns)?;
    column(index, "aggregate_maximums", rows, |row| row.stats.max_ns)?;
    column(index, "aggregate_exclusives", rows, |row| {
        row.stats.exclusive_ns
    })
}
