//! The way from a rank's own clock to the run's.

use std::ops::Range;

use scope_trace::ClockOffset;

/// What to add to a rank's times: linear between points, and constant beyond them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    /// Local times, ascending, each with its offset.
    points: Vec<(i64, i64)>,
}

impl Clock {
    pub(crate) fn shifted(offset: i64) -> Self {
        Self {
            points: vec![(0, offset)],
        }
    }

    pub(crate) fn measured(offsets: &[ClockOffset]) -> Self {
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

    pub(crate) fn align_span(&self, span: &Range<i64>) -> Range<i64> {
        if *span == (0..0) {
            0..0
        } else {
            self.align(span.start)..self.align(span.end)
        }
    }
}
