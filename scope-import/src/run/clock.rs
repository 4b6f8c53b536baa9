//! Brings every rank's times onto the clock of the first.

use std::ops::Range;

use scope::analysis::table::units;
use scope::trace::ClockOffset;

use super::Rank;
use super::warnings::rank_list;

/// Anchors that disagree by less than this were taken on one clock, at different moments.
const SAME_CLOCK_NS: u64 = 50_000_000;
/// Ranks of one job may well make their first calls this far apart.
const SAME_START_NS: u64 = 5_000_000_000;

/// What to add to a rank's times: linear between points, and constant beyond them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    /// Local times, ascending, each with its offset.
    points: Vec<(i64, i64)>,
}

impl Clock {
    fn shifted(offset: i64) -> Self {
        Self {
            points: vec![(0, offset)],
        }
    }

    fn measured(offsets: &[ClockOffset]) -> Self {
        let mut points: Vec<(i64, i64)> = Vec::new();
        for &ClockOffset {
            local_ns,
            offset_ns,
            ..
        } in offsets
        {
            // A point that would make time stand still or run backwards is a bad measurement.
            let advances = |&(local, offset): &(i64, i64)| {
                local < local_ns && offset.abs_diff(offset_ns) < local.abs_diff(local_ns)
            };
            if points.last().is_none_or(advances) {
                points.push((local_ns, offset_ns));
            }
        }
        if points.iter().all(|&(_, offset)| offset == 0) {
            points.clear();
        }
        Self { points }
    }

    #[inline]
    pub(crate) fn align(&self, time: i64) -> i64 {
        let next = self.points.partition_point(|&(local, _)| local <= time);
        let offset = match (self.points[..next].last(), self.points.get(next)) {
            (None, None) => 0,
            (Some(&(_, offset)), None) | (None, Some(&(_, offset))) => offset,
            (Some(&(from, before)), Some(&(to, after))) => {
                let progress = time.abs_diff(from) as f64 / to.abs_diff(from) as f64;
                before.saturating_add((progress * after.saturating_sub(before) as f64) as i64)
            }
        };
        time.saturating_add(offset)
    }

    pub(crate) fn align_all(&self, times: &mut [i64]) {
        if !self.points.is_empty() {
            times.iter_mut().for_each(|time| *time = self.align(*time));
        }
    }

    fn align_span(&self, span: &Range<i64>) -> Range<i64> {
        if *span == (0..0) {
            0..0
        } else {
            self.align(span.start)..self.align(span.end)
        }
    }
}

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
        match displacement(&rank.span(), &first_span) {
            Some(shift) if anchored.is_some() => apart.push((rank.id, shift)),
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
