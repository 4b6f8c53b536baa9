//! Refuses the comparisons that would pass because something is missing.

use scope_trace::ids::RankId;
use scope_trace::table::units;

use super::comparison::Comparison;
use super::sides::Sides;
use crate::error::{Error, Result};
use crate::run::{PROBABLY_STALE, Run, rank_list};

/// Every run must be whole, and all must have the same ranks unless `any_size`.
pub(crate) fn require_whole(sides: &Sides, any_size: bool) -> Result<()> {
    let ids = |run: &Run| Vec::from_iter(run.ranks().iter().map(|rank| rank.id));
    let first = &sides.base[0];
    for (side, run) in sides.runs() {
        let fault = if let Some(what) = run.incompleteness() {
            match run.lost_extras() {
                true => format!("is {what}, so nothing says that it is whole"),
                false => format!("is {what}, so its times are too low to be judged"),
            }
        } else if let Some(ending) = run.ending().filter(|_| run.was_cut_short()) {
            format!("was cut short (ended: {ending}), so its times are too low to be judged")
        } else if let Some(region) = run.choked_region() {
            let name = run.name_of(region);
            format!("stopped timing {name:?}, too many of whose calls never ended")
        } else if run.call_count() == 0 {
            format!("is empty: {}", run.why_no_calls())
        } else if run.dropped() > 0 {
            let calls = units::counted(run.dropped(), "call");
            format!("dropped {calls}, so its times are too low to be judged")
        } else if run.window() != first.window() {
            let [own, base] = [run, first].map(|run| {
                run.window().map_or("a whole run".to_owned(), |window| {
                    format!("a window ({window})")
                })
            });
            format!("is {own}, but the base {} is {base}", first.label())
        } else if let Some(ranks) = stale_ranks(run) {
            format!(
                "probably has {ranks} of an earlier job; remove those, or name the others with --ranks"
            )
        } else if let Some(rank) = lost_rank(run, any_size) {
            format!("lacks rank {rank}; to compare only some ranks, name them with --ranks")
        } else if !any_size && ids(run) != ids(first) {
            format!(
                "has {}, but the base {} has {}; if no rank was lost, add --allow-resize",
                rank_list(ids(run)),
                first.label(),
                rank_list(ids(first)),
            )
        } else if let Some(rank) = idle_rank(run, first) {
            format!(
                "has no calls on rank {rank}, where the base {} has some",
                first.label()
            )
        } else if let Some(pattern) = idle_pattern(run) {
            format!("has no region that --include {pattern} selects")
        } else {
            continue;
        };
        return Err(Error::usage(format!("the {side} {} {fault}", run.label())));
    }
    Ok(())
}

pub(crate) fn require_common_region(comparison: &Comparison) -> Result<()> {
    // The wall time has no regions to share.
    let is_of_whole_runs = comparison.regions.is_empty() && comparison.overall.is_some();
    if is_of_whole_runs || comparison.regions.iter().any(|row| row.sides().is_some()) {
        return Ok(());
    }
    Err(Error::usage(
        "the base and the candidate have no region in common",
    ))
}

fn stale_ranks(run: &Run) -> Option<String> {
    let stale = run
        .ranks()
        .iter()
        .filter(|rank| rank.metadata.contains_key(PROBABLY_STALE));
    let ids = Vec::from_iter(stale.map(|rank| rank.id));
    (!ids.is_empty()).then(|| rank_list(ids))
}

/// The first rank that the run must have had, and that is wanted but absent.
fn lost_rank(run: &Run, any_size: bool) -> Option<RankId> {
    let highest = run.ranks().last()?.id;
    let last = highest.max(run.size().unwrap_or(0).saturating_sub(1));
    let all = [0..=last];
    let wanted = if run.filter.ranks.is_empty() {
        &all[..]
    } else {
        &run.filter.ranks
    };
    // Without a size, only the ranks that were asked for tell that the last ones are gone.
    let last = if any_size { last } else { u32::MAX };
    wanted
        .iter()
        .flat_map(|range| *range.start()..=last.min(*range.end()))
        .map(RankId)
        .find(|&id| run.find_rank(id).is_none())
}

/// A rank that left a file but none of its work is as good as lost.
fn idle_rank(run: &Run, base: &Run) -> Option<RankId> {
    let worked = |&id: &RankId| base.find_rank(id).is_some_and(|rank| rank.call_count() > 0);
    let idle = run.ranks().iter().filter(|rank| rank.call_count() == 0);
    idle.map(|rank| rank.id()).find(worked)
}

/// A misspelt pattern must not hide behind another that matches.
fn idle_pattern(run: &Run) -> Option<&str> {
    let shown = || run.region_ids().filter(|&region| run.shows(region));
    let mut patterns = run.filter.include.iter();
    let idle =
        patterns.find(|pattern| !shown().any(|region| pattern.is_match(run.name_of(region))));
    idle.map(|pattern| pattern.as_str())
}
