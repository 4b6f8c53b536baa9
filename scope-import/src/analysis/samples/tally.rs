//! A number of samples, and how sure it makes us.

use std::iter::Sum;
use std::ops::AddAssign;

/// So many standard deviations hold the truth 19 times in 20.
const DEVIATIONS: f64 = 1.96;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tally {
    /// The CPU time that they stand for. Ranks can have been sampled at different rates.
    pub ns: u64,
    pub samples: u64,
}

impl Tally {
    pub(super) fn of(samples: u64, period_ns: i64) -> Self {
        Self {
            ns: samples.saturating_mul(period_ns.unsigned_abs()),
            samples,
        }
    }

    /// Its part of `whole`, from 0 to 1.
    pub(crate) fn share(self, whole: Self) -> f64 {
        self.ns as f64 / whole.ns.max(1) as f64
    }

    /// How far the true share may be from [`share`](Self::share), with 95% confidence. Two more
    /// samples on either side (Agresti and Coull) keep a share of 0 or 1 from looking certain.
    pub(crate) fn margin(self, whole: Self) -> f64 {
        let samples = whole.samples as f64 + 4.0;
        let share = (self.share(whole) * whole.samples as f64 + 2.0) / samples;
        DEVIATIONS * (share * (1.0 - share) / samples).sqrt()
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.ns = self.ns.saturating_add(other.ns);
        self.samples = self.samples.saturating_add(other.samples);
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}
