//! The distribution of each region's durations, in space that does not grow with the calls.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::tree::{Closed, Open, Stats, Visitor};

use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::run::Rank;

/// The percentiles that tables show.
pub(crate) const PERCENTILES: [f64; 3] = [0.50, 0.95, 0.99];

/// Each doubling is cut into 2^6 buckets, so the middle of one is within 0.8% of all that it holds.
const FRACTION_BITS: u32 = 6;

/// A region's counts grow by this many buckets at a time.
const BUCKETS_PER_STEP: u32 = 32;

/// The analysis that gives [`Durations`].
#[derive(Default)]
pub(crate) struct DurationCounter(Mutex<Durations>);

impl DurationCounter {
    pub(crate) fn into_durations(self) -> Durations {
        unlocked(self.0)
    }
}

impl Analysis for DurationCounter {
    fn begin<'a>(&'a self, _: &'a Rank) -> Result<impl RankVisitor> {
        Ok(self)
    }
}

impl RankVisitor for &DurationCounter {
    fn visitor(&self, _: ThreadId) -> impl ThreadVisitor {
        ThreadCounter {
            all: &self.0,
            own: Durations::default(),
        }
    }
}

struct ThreadCounter<'a> {
    all: &'a Mutex<Durations>,
    own: Durations,
}

impl ThreadVisitor for ThreadCounter<'_> {
    fn finish(self) -> Result<()> {
        locked(self.all).add(self.own);
        Ok(())
    }
}

impl Visitor for ThreadCounter<'_> {
    #[inline]
    fn closed(&mut self, Closed { call, .. }: &Closed, _: &[Open]) {
        let counts = self.own.by_region.entry(call.region()).or_default();
        counts.add(bucket(call.end.abs_diff(call.start)), 1);
    }
}

/// Calls, counted by region and duration.
#[derive(Clone, Debug, Default)]
pub(crate) struct Durations {
    by_region: FxHashMap<RegionId, Counts>,
}

impl Durations {
    /// Adds the calls of another thread.
    fn add(&mut self, mut other: Self) {
        if self.by_region.len() < other.by_region.len() {
            std::mem::swap(self, &mut other);
        }
        for (region, counts) in other.by_region {
            let sum = self.by_region.entry(region).or_default();
            counts
                .iter()
                .for_each(|(bucket, calls)| sum.add(bucket, calls));
        }
    }

    /// The histogram of one region.
    pub(crate) fn histogram(&self, region: RegionId) -> Histogram {
        let counts = self
            .by_region
            .get(&region)
            .into_iter()
            .flat_map(Counts::iter);
        Histogram {
            buckets: counts
                .map(|(bucket, calls)| (middle(bucket), calls))
                .collect(),
        }
    }
}

/// Calls by bucket, in four bytes each, as there can be tens of thousands of regions.
#[derive(Clone, Debug, Default)]
struct Counts {
    first_bucket: u32,
    low: Vec<u32>,
    /// The few counts that have outgrown `low`, by bucket.
    overflow: BTreeMap<u32, u64>,
}

impl Counts {
    #[inline]
    fn add(&mut self, bucket: u32, calls: u64) {
        if bucket.wrapping_sub(self.first_bucket) as usize >= self.low.len() {
            self.widen_to(bucket);
        }
        let low = &mut self.low[(bucket - self.first_bucket) as usize];
        let sum = u64::from(*low) + calls;
        *low = sum.try_into().unwrap_or_else(|_| {
            *self.overflow.entry(bucket).or_default() += sum;
            0
        });
    }

    #[cold]
    fn widen_to(&mut self, bucket: u32) {
        let step = bucket - bucket % BUCKETS_PER_STEP;
        if self.low.is_empty() {
            self.first_bucket = step;
        }
        let first = self.first_bucket.min(step);
        let end = (self.first_bucket + self.low.len() as u32).max(step + BUCKETS_PER_STEP);
        let mut low = vec![0; (end - first) as usize];
        low[(self.first_bucket - first) as usize..][..self.low.len()].copy_from_slice(&self.low);
        (self.first_bucket, self.low) = (first, low);
    }

    /// The buckets that have calls, ascending.
    fn iter(&self) -> impl Iterator<Item = (u32, u64)> {
        let overflow = |bucket| self.overflow.get(&bucket).copied().unwrap_or(0);
        (self.first_bucket..)
            .zip(&self.low)
            .map(move |(bucket, &low)| (bucket, u64::from(low) + overflow(bucket)))
            .filter(|&(_, calls)| calls > 0)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_widen_both_ways_and_pass_four_billion() {
        let mut counts = Counts::default();
        for (bucket, calls) in [(500, u32::MAX.into()), (3, 1), (500, 2), (900, 7), (500, 1)] {
            counts.add(bucket, calls);
        }
        assert_eq!(
            Vec::from_iter(counts.iter()),
            [(3, 1), (500, (1 << 32) + 2), (900, 7)]
        );
    }
}
