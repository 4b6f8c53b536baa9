//! Brings every rank's times onto the clock of the first.

use std::ops::Range;
use std::time::SystemTime;

use scope_trace::table::units;

use super::lists::rank_list;
use crate::input::{Clock, Rank};

/// Anchors that disagree by less than this were taken on one clock, at different moments.
const SAME_CLOCK_NS: u64 = 50_000_000;
/// The same for the dates of files, which are coarser.
const SAME_CLOCK_BY_DATE_NS: u64 = 2_000_000_000;
/// Ranks of one job may well make their first calls this far apart.
const SAME_START_NS: u64 = 5_000_000_000;

/// Gives each rank its clock, and returns warnings about those that had to be estimated.
pub(super) fn align(ranks: &mut [Rank]) -> Vec<String> {
    for rank in ranks
        .iter_mut()
        .filter(|rank| !rank.clock_offsets.is_empty())
    {
        set_clock(rank, Clock::measured(&rank.clock_offsets));
    }
    let Some(first) = ranks.iter().find(|rank| rank.span() != (0..0)) else {
        return Vec::new();
    };
    let (first_id, first_span, first_epoch) = (first.id, first.span(), epoch(first));
    let first_epoch_by_date = epoch_by_date(first);

    let (mut by_anchor, mut by_first_call, mut apart) = (Vec::new(), Vec::new(), Vec::new());
    for rank in ranks
        .iter_mut()
        .filter(|rank| rank.clock_offsets.is_empty())
    {
        let anchored = epoch(rank)
            .zip(first_epoch)
            .map(|(own, first)| own.saturating_sub(first));
        if let Some(shift) = anchored.filter(|shift| shift.unsigned_abs() > SAME_CLOCK_NS) {
            set_clock(rank, Clock::shifted(shift));
            by_anchor.push((rank.id, shift));
        }
        // An earlier job on the same host must keep its times: they are all that gives it away.
        let ran_earlier = |rank: &Rank| {
            rank.span().end < first_span.start
                && (epoch_by_date(rank).zip(first_epoch_by_date))
                    .is_some_and(|(own, first)| own.abs_diff(first) < SAME_CLOCK_BY_DATE_NS)
        };
        match displacement(&rank.span(), &first_span) {
            Some(shift) if anchored.is_some() => apart.push((rank.id, shift)),
            Some(_) if ran_earlier(rank) => {}
            Some(shift) => {
                set_clock(rank, Clock::shifted(shift));
                by_first_call.push((rank.id, shift));
            }
            None => {}
        }
    }

    let warning = |shifts: Vec<(u32, i64)>, subject: &str, outcome: &str| {
        let most = shifts.iter().map(|(_, shift)| shift.unsigned_abs()).max()?;
        let (ranks, most) = (
            rank_list(shifts.iter().map(|s| s.0)),
            units::duration(most as f64),
        );
        Some(format!(
            "{subject} of {ranks} and of rank {first_id} are up to {most} apart; {outcome}"
        ))
    };
    let warnings = [
        warning(by_anchor, "the clocks", "aligned by the wall clock"),
        warning(
            by_first_call,
            "the clocks",
            "aligned by each rank's first call",
        ),
        warning(apart, "the calls", "the traces may be from different runs"),
    ];
    warnings.into_iter().flatten().collect()
}

/// The calendar time at which the rank's clock read 0.
fn epoch(rank: &Rank) -> Option<i64> {
    rank.wall_anchor
        .map(|anchor| anchor.unix_ns.saturating_sub(anchor.monotonic_ns))
}

/// The same, if its trace was written as it ended.
fn epoch_by_date(rank: &Rank) -> Option<i64> {
    Some(written_ns(rank)?.saturating_sub(rank.span().end))
}

/// The date of the rank's file.
pub(super) fn written_ns(rank: &Rank) -> Option<i64> {
    let written = rank.sources.last()?.modified()?;
    let since = written.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    since.as_nanos().try_into().ok()
}

/// What moves `span` onto `first`, if the two cannot be one job seen on one clock: they do not
/// meet, or both ends are off by about the same.
fn displacement(span: &Range<i64>, first: &Range<i64>) -> Option<i64> {
    let (shift, end_shift) = (
        first.start.saturating_sub(span.start),
        first.end.saturating_sub(span.end),
    );
    let is_apart = span.end < first.start || first.end < span.start;
    let is_parallel = shift.abs_diff(end_shift) < shift.unsigned_abs() / 10;
    let is_far = *span != (0..0) && shift.unsigned_abs() > SAME_START_NS;
    (is_far && (is_apart || is_parallel)).then_some(shift)
}

fn set_clock(rank: &mut Rank, clock: Clock) {
    for thread in &mut rank.threads {
        thread.span = clock.align_span(&thread.span);
        thread.sampled.life = clock.align_span(&thread.sampled.life);
        for stats in thread
            .summary
            .iter_mut()
            .flatten()
            .map(|node| &mut node.stats)
        {
            let span = clock.align_span(&(stats.first_start..stats.last_end));
            (stats.first_start, stats.last_end) = (span.start, span.end);
        }
    }
    if let Some(anchor) = &mut rank.wall_anchor {
        anchor.monotonic_ns = clock.align(anchor.monotonic_ns);
    }
    rank.clock = clock;
}
