//! Stretches of time, and a time axis that leaves out what lies between them.

use std::cmp::Ordering;
use std::ops::Range;

/// Stretches of time in ascending order, which may touch but never overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Periods(Vec<Range<i64>>);

impl FromIterator<Range<i64>> for Periods {
    /// Takes them in any order, and joins those that overlap.
    fn from_iter<I: IntoIterator<Item = Range<i64>>>(periods: I) -> Self {
        let mut list = Vec::from_iter(periods);
        list.sort_by_key(|period| period.start);
        list.dedup_by(|later, period| {
            let overlaps = later.start < period.end;
            if overlaps {
                period.end = period.end.max(later.end);
            }
            overlaps
        });
        Self(list)
    }
}

impl Periods {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Range<i64>> {
        self.0.iter().cloned()
    }

    /// Whether one period has all of `start..end`.
    pub(super) fn hold(&self, start: i64, end: i64) -> bool {
        let begun = &self.0[..self.0.partition_point(|period| period.start <= start)];
        begun.last().is_some_and(|period| end <= period.end)
    }

    /// Whether some period has the end that `compare` searches for.
    pub(super) fn end_at(&self, compare: impl Fn(i64) -> Ordering) -> bool {
        self.0
            .binary_search_by(|period| compare(period.end))
            .is_ok()
    }

    /// How much of `times` is in a period, and where the last of that ends, if any is.
    pub(super) fn overlap(&self, times: Range<i64>) -> Option<(i64, i64)> {
        let later = &self.0[self.0.partition_point(|period| period.end <= times.start)..];
        let met = later.iter().take_while(|period| period.start < times.end);
        met.map(|period| (period.start.max(times.start), period.end.min(times.end)))
            .map(|(from, to)| (to.saturating_sub(from), to))
            .reduce(|so_far, next| (so_far.0.saturating_add(next.0), next.1))
    }

    /// From the first moment of `start..end` that is in a period to the last, if it has any.
    pub(super) fn cut(&self, start: i64, end: i64) -> Option<(i64, i64)> {
        if start == end {
            return self.hold(start, end).then_some((start, end));
        }
        let later = &self.0[self.0.partition_point(|period| period.end <= start)..];
        let met = &later[..later.partition_point(|period| period.start < end)];
        Some((start.max(met.first()?.start), end.min(met.last()?.end)))
    }
}

/// Time with the gaps between some periods closed. The first period stays where it is.
#[derive(Debug)]
pub(crate) struct Axis {
    /// Each period, with the length of all the gaps before it.
    periods: Vec<(Range<i64>, i64)>,
}

impl Axis {
    pub(crate) fn new(periods: Periods) -> Self {
        let (mut gaps, mut end) = (0_i64, None);
        let with_gaps = periods.0.into_iter().map(|period| {
            let before = end.replace(period.end).unwrap_or(period.start);
            gaps = gaps.saturating_add(period.start.saturating_sub(before));
            (period, gaps)
        });
        Self {
            periods: with_gaps.collect(),
        }
    }

    /// Where a time is on this axis. All of a gap is at one point, and the order of times is kept.
    pub(crate) fn at(&self, time: i64) -> i64 {
        match self
            .periods
            .partition_point(|(period, _)| period.start <= time)
        {
            0 => time,
            next => {
                let (period, gaps) = &self.periods[next - 1];
                let time = if next < self.periods.len() {
                    time.min(period.end)
                } else {
                    time
                };
                time.saturating_sub(*gaps)
            }
        }
    }

    /// From the start of the first period to the end of the last.
    pub(crate) fn span(&self) -> Option<Range<i64>> {
        Some(self.periods.first()?.0.start..self.at(self.periods.last()?.0.end))
    }
}
