//! The distribution of each region's durations, in space that does not grow with the calls.

use rustc_hash::FxHashMap;
use scope::analysis::{Closed, Open, Stats, Visitor};

/// Each doubling is cut into 2^6 buckets, so the middle of one is within 0.8% of all that it holds.
const FRACTION_BITS: u32 = 6;

/// A visitor that counts calls by region and duration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Durations {
    counts: FxHashMap<(u32, u32), u64>,
}

impl Visitor for Durations {
    #[inline]
    fn closed(&mut self, Closed { call, .. }: &Closed, _: &[Open]) {
        *self
            .counts
            .entry((call.region, bucket(call.end.abs_diff(call.start))))
            .or_default() += 1;
    }
}

impl Durations {
    /// Adds the calls of another thread.
    pub(crate) fn add(&mut self, mut other: Self) {
        if self.counts.len() < other.counts.len() {
            std::mem::swap(self, &mut other);
        }
        for (key, count) in other.counts {
            *self.counts.entry(key).or_default() += count;
        }
    }

    /// One histogram for each of the run's `regions`.
    pub(crate) fn into_histograms(self, regions: usize) -> Vec<Histogram> {
        let mut histograms = vec![Histogram::default(); regions];
        for ((region, bucket), count) in self.counts {
            histograms[region as usize]
                .buckets
                .push((middle(bucket), count));
        }
        histograms
            .iter_mut()
            .for_each(|histogram| histogram.buckets.sort_unstable());
        histograms
    }
}

/// The durations of one region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    /// Durations in nanoseconds, ascending, each with the number of calls that took about that long.
    pub buckets: Vec<(u64, u64)>,
}

impl Histogram {
    /// The duration that `fraction` of the calls stay within, interpolated as NumPy does. `None`
    /// unless all the calls in `stats` were seen, which those of a summary are not.
    pub(crate) fn percentile(&self, fraction: f64, stats: &Stats) -> Option<f64> {
        let calls: u64 = self.buckets.iter().map(|&(_, count)| count).sum();
        let position = fraction * calls.checked_sub(1).filter(|_| calls == stats.calls)? as f64;
        let nth = |nth: f64| {
            let mut seen = 0;
            let mut buckets = self.buckets.iter();
            let (duration, _) = buckets.find(|&&(_, count)| {
                seen += count;
                seen > nth as u64
            })?;
            Some(
                (*duration as f64)
                    .max(stats.min_ns as f64)
                    .min(stats.max_ns as f64),
            )
        };
        let (below, above) = (nth(position.floor())?, nth(position.ceil())?);
        Some(below + (above - below) * position.fract())
    }
}

#[inline]
fn bucket(ns: u64) -> u32 {
    let shift = (ns | 1).ilog2().saturating_sub(FRACTION_BITS);
    (shift << FRACTION_BITS) + (ns >> shift) as u32
}

fn middle(bucket: u32) -> u64 {
    let shift = (bucket >> FRACTION_BITS).saturating_sub(1);
    (u64::from(bucket - (shift << FRACTION_BITS)) << shift) + (1 << shift) / 2
}
