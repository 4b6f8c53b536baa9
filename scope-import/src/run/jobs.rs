//! Finds the traces that an earlier job left among those of the run.
//!
//! After a job of 4 ranks and then one of 2, a directory holds ranks 0 and 1 of the second job and
//! ranks 2 and 3 of the first. Where the traces say so, they are refused. Where only their times
//! suggest it, they are kept and marked.

use std::cmp::Reverse;
use std::ops::Range;

use scope_trace::job;
use scope_trace::table::units;

use super::align::written_ns;
use super::lists::{abridged, rank_list};
use crate::error::{Error, Result};
use crate::input::Rank;

/// The key of a rank's metadata that marks it as probably stale. A profile keeps it.
pub(crate) const PROBABLY_STALE: &str = "scope_probably_stale";

/// The ranks of one job may miss each other by this much, if they record next to nothing.
const SAME_JOB_NS: i64 = 50_000_000;
/// The same for the dates of their files, which are coarser.
const SAME_JOB_BY_DATE_NS: i64 = 2_000_000_000;

const IDS: [&str; 2] = [job::MPI_ID, job::LAUNCH_ID];

/// Fails if the ranks are known to be of several jobs.
pub(super) fn refuse_mix(ranks: &[Rank]) -> Result<()> {
    let mut latest_first = Vec::from_iter(ranks);
    latest_first.sort_by_key(|rank| Reverse(rank.wall_anchor.map(|anchor| anchor.unix_ns)));
    let stale = of_another_name(&latest_first).or_else(|| of_another_launch(&latest_first));
    let Some(mut stale) = stale else {
        return Ok(());
    };
    stale.sort_by_key(|rank| rank.id);
    let rest = ranks.iter().map(|rank| rank.id);
    let rest = rest.filter(|id| stale.binary_search_by_key(id, |rank| rank.id).is_err());
    Err(Error::usage(format!(
        "an earlier job than that of {} left {} here: {}; remove those, or name the files of one job",
        rank_list(rest),
        rank_list(stale.iter().map(|rank| rank.id)),
        files(&stale),
    )))
}

fn of_another_name<'a>(latest_first: &[&'a Rank]) -> Option<Vec<&'a Rank>> {
    let latest = latest_first
        .iter()
        .find(|rank| rank.metadata.contains_key(job::NAME))?;
    those(latest_first, |rank| {
        agree(rank, latest, job::NAME) == Some(false)
    })
}

/// A launch of N processes owns the ranks below N. Any other rank is free for whoever takes it.
fn of_another_launch<'a>(latest_first: &[&'a Rank]) -> Option<Vec<&'a Rank>> {
    let is_member = |rank: &Rank| !is_on_its_own(rank) && says_its_launch(rank);
    let place = latest_first.iter().position(|rank| is_member(rank))?;
    let launch = latest_first[place];
    let is_stranger = |rank: &Rank| {
        let sizes = size(rank).zip(size(launch));
        let differs = sizes.is_some_and(|(one, other)| one != other)
            || IDS
                .iter()
                .any(|key| agree(rank, launch, key) == Some(false));
        differs && (is_member(rank) || Some(rank.id) < size(launch))
    };
    if latest_first[..place].iter().any(|rank| is_stranger(rank)) {
        // A process on its own has since taken one of the launch's ranks.
        return those(latest_first, is_member);
    }
    those(latest_first, is_stranger)
}

/// Marks the ranks that had ended before the first one began, and returns a warning about them.
///
/// A rerun replaces the lowest ranks, so processes that ran one after the other in the order of
/// their ranks are left alone. The ranks must have been aligned.
pub(super) fn suspect_mix(ranks: &mut [Rank]) -> Option<String> {
    let mut busy = Vec::from_iter(ranks.iter().filter(|rank| rank.span() != (0..0)));
    let first = *busy.first()?;
    let mut stale = ended_before(first, &busy, SAME_JOB_NS, |rank| {
        let start = rank
            .wall_anchor
            .map_or(i64::MAX, |anchor| anchor.monotonic_ns);
        Some(rank.span().start.min(start)..rank.span().end)
    });
    // Aligning a rank by its first call has hidden when it ran. The date of its file still tells.
    busy.retain(|rank| {
        rank.id == first.id || rank.clock.align(0) != 0 && rank.wall_anchor.is_none()
    });
    stale.extend(ended_before(
        first,
        &busy,
        SAME_JOB_BY_DATE_NS,
        life_by_date,
    ));
    stale.retain(|rank| {
        let is_known_peer = |key: &&str| agree(rank, first, key) == Some(true);
        !is_on_its_own(rank) && !IDS.iter().chain([&job::NAME]).any(is_known_peer)
    });
    stale.sort_by_key(|rank| rank.id);
    stale.dedup_by_key(|rank| rank.id);
    let gap = first
        .span()
        .start
        .saturating_sub(stale.iter().map(|rank| rank.span().end).max()?);
    let how_long = if gap > 0 {
        units::duration(gap as f64) + " "
    } else {
        String::new()
    };
    let ids = Vec::from_iter(stale.iter().map(|rank| rank.id));
    let warning = format!(
        "{} ended {how_long}before rank {} began, so an earlier job probably left {}",
        rank_list(ids.iter().copied()),
        first.id,
        files(&stale),
    );
    for rank in ranks
        .iter_mut()
        .filter(|it| ids.binary_search(&it.id).is_ok())
    {
        rank.metadata.insert(PROBABLY_STALE.into(), "true".into());
    }
    Some(warning)
}

/// The ranks that no chain of overlapping lives joins to `first`, and that came before it.
fn ended_before<'a>(
    first: &Rank,
    ranks: &[&'a Rank],
    margin: i64,
    life: impl Fn(&Rank) -> Option<Range<i64>>,
) -> Vec<&'a Rank> {
    let mut began = life(first).map_or(i64::MIN, |life| life.start);
    let mut lives = Vec::from_iter(ranks.iter().filter_map(|&rank| Some((life(rank)?, rank))));
    lives.sort_by_key(|(life, _)| Reverse(life.end));
    let joined = lives.into_iter().skip_while(|(life, _)| {
        let overlaps = life.end.saturating_add(margin) >= began;
        began = began.min(life.start);
        overlaps
    });
    joined.map(|(_, rank)| rank).collect()
}

/// When a rank ran, if its trace was written as it ended.
fn life_by_date(rank: &Rank) -> Option<Range<i64>> {
    let end = written_ns(rank)?;
    let span = rank.span();
    Some(end.saturating_sub(span.end.saturating_sub(span.start))..end)
}

/// Whether it was started alone, or was given another rank than its launcher's on purpose.
fn is_on_its_own(rank: &Rank) -> bool {
    let given = number(rank, [job::MPI_RANK, job::LAUNCH_RANK]);
    given.is_some_and(|given| given != rank.id)
        || size(rank).is_some_and(|size| size == 1 || size <= rank.id)
}

fn says_its_launch(rank: &Rank) -> bool {
    size(rank).is_some() || IDS.iter().any(|&key| rank.metadata.contains_key(key))
}

fn size(rank: &Rank) -> Option<u32> {
    number(rank, [job::MPI_SIZE, job::LAUNCH_SIZE])
}

fn number(rank: &Rank, keys: [&str; 2]) -> Option<u32> {
    keys.iter()
        .find_map(|&key| rank.metadata.get(key)?.parse().ok())
}

/// Nothing, unless both say.
fn agree(one: &Rank, other: &Rank, key: &str) -> Option<bool> {
    Some(one.metadata.get(key)? == other.metadata.get(key)?)
}

fn those<'a>(ranks: &[&'a Rank], test: impl Fn(&Rank) -> bool) -> Option<Vec<&'a Rank>> {
    Some(Vec::from_iter(
        ranks.iter().copied().filter(|rank| test(rank)),
    ))
    .filter(|it| !it.is_empty())
}

fn files(ranks: &[&Rank]) -> String {
    let sources = ranks.iter().filter_map(|rank| rank.sources.last());
    let mut files = Vec::from_iter(sources.map(|source| source.path().display().to_string()));
    files.dedup();
    abridged(files, "files").join(", ")
}
