//! Refuses the comparisons that would pass because something is missing.

use scope_trace::ids::RankId;
use scope_trace::table::units;

use super::comparison::Comparison;
use super::metric::Metric;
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
        } else if run.is_empty() {
            format!("is empty: {}", run.why_no_calls())
        } else if let Some(fault) = sampling_fault(sides, run) {
            fault
        } else if let Some(fault) = throttling_fault(sides, run) {
            fault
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
        } else if let Some(pattern) = idle_pattern(sides, run) {
            format!("has no region that --include {pattern} selects")
        } else {
            continue;
        };
        return Err(Error::usage(format!("the {side} {} {fault}", run.label())));
    }
    Ok(())
}

/// Calls that were not counted would make a region look cheaper.
pub(crate) fn require_all_counts(comparison: &Comparison) -> Result<()> {
    comparison.undercounted.map_or(Ok(()), |name| {
        Err(Error::usage(format!(
            "some calls of {name:?} were not counted, so it cannot be judged: a window cuts them, \
             or the counters were off; leave it out with --exclude"
        )))
    })
}

pub(crate) fn require_common_region(comparison: &Comparison) -> Result<()> {
    // The wall time has no regions to share.
    let is_of_whole_runs = comparison.regions.is_empty() && comparison.overall.is_some();
    let is_of_functions = comparison.regions.is_empty() && !comparison.functions.is_empty();
    if is_of_whole_runs
        || is_of_functions
        || comparison.regions.iter().any(|row| row.sides().is_some())
    {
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

/// Samples that are missing would make every function look faster.
fn sampling_fault(sides: &Sides, run: &Run) -> Option<String> {
    /// Of the samples that it has.
    const MOST_LOST: f64 = 0.01;
    let (count, lost) = (run.sample_count(), run.lost_samples());
    if !sides.has_functions() {
        let lacks_calls = run.call_count() == 0 && sides.metric != Metric::Wall;
        return lacks_calls.then(|| {
            "has only samples, which give a function's own or total time if every run has them"
                .to_owned()
        });
    }
    if count == 0 && run.call_count() == 0 {
        return Some("has no samples: it computed too little for one".to_owned());
    }
    if let Some(rank) = run.ranks().iter().find(|rank| rank.sampler().is_none()) {
        return Some(format!(
            "was not sampled on rank {}; compare --by region",
            rank.id
        ));
    }
    (lost as f64 > MOST_LOST * count as f64).then(|| {
        let lost = units::counted(lost, "sample");
        format!("lost {lost}, so its functions' times are too low to be judged")
    })
}

/// A throttled region lacks calls, and gives their time to its callers' own.
fn throttling_fault(sides: &Sides, run: &Run) -> Option<String> {
    const CURE: &str = "record with SCOPE_INSTRUMENT_THROTTLE=0";
    let is_whole_elsewhere = |name: &str| {
        let mut others = sides
            .runs()
            .filter_map(|(_, it)| Some(it.region(it.region_named(name)?)));
        others.any(|region| !region.is_throttled)
    };
    run.throttled()
        .find_map(|region| match (sides.metric, run.name_of(region)) {
            (Metric::Calls, name) if run.shows(region) => Some(format!(
                "throttled {name:?}, so its calls are not all counted; --exclude it, or {CURE}"
            )),
            (Metric::Own | Metric::ThreadTime, name) if is_whole_elsewhere(name) => Some(format!(
                "throttled {name:?} and another run did not, so its callers' own times differ; \
             compare --metric total, or {CURE}"
            )),
            _ => None,
        })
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
fn idle_pattern<'a>(sides: &Sides, run: &'a Run) -> Option<&'a str> {
    let regions = run.region_ids().map(|region| run.name_of(region));
    let functions = sides.has_functions().then(|| run.names().functions());
    let names = regions.chain(functions.into_iter().flatten().map(|it| it.name.as_str()));
    let shown = Vec::from_iter(names.filter(|name| run.filter.shows(name)));
    let mut patterns = run.filter.include.iter();
    let idle = patterns.find(|pattern| !shown.iter().any(|name| pattern.is_match(name)));
    idle.map(|pattern| pattern.as_str())
}
