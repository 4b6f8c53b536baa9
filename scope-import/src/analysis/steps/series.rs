//! What is known of a run's steps, combined across ranks. Times are in nanoseconds.

use scope_trace::Frame;
use scope_trace::ids::{RankId, RegionId};

/// A run, step by step. A step's time is that of its slowest rank.
#[derive(Debug)]
pub(crate) struct Series {
    /// How many steps there are.
    pub count: usize,
    /// The time of each step that `stride` picks, in order.
    pub longest: Vec<f64>,
    pub stride: Stride,
    /// The median of `longest`.
    pub median: f64,
    /// The steps in groups of neighbours, as many as a chart has room for.
    pub columns: Vec<Column>,
    /// How many steps each column has, but the last.
    pub per_column: usize,
    /// The costliest paths, and then the rest together.
    pub layers: Vec<Layer>,
    /// Those that were set or sampled, without `step`, `mpi_rank` and `wall_step`.
    pub scalars: Vec<Scalar>,
    /// Slowest first.
    pub slowest: Vec<SlowStep>,
}

impl Series {
    /// The sum of `term` over the steps' times. It is an estimate if only some of those are kept.
    /// The slowest steps then still count once each, as one of them may outweigh all the others.
    pub(crate) fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        let weight = self.stride.width() as f64;
        let corrections = self.slowest.iter().map(|SlowStep { step, .. }| {
            let counted = self.stride.place(step.index).map_or(0.0, |_| weight);
            (1.0 - counted) * term(step.wall)
        });
        let kept = self.longest.iter().map(|&time| weight * term(time));
        kept.chain(corrections).sum()
    }

    /// What medians and sums are taken from, unless that is all the steps.
    pub(crate) fn basis(&self) -> Option<String> {
        let width = self.stride.width();
        (width > 1).then(|| format!("one step in {width}"))
    }
}

/// Picks one step from each group of neighbours, where there are too many to keep all their times.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    /// A group has two to this power steps.
    bits: u32,
    /// How many steps are picked. The few after the last whole group never are.
    pub picks: usize,
}

impl Stride {
    pub(super) fn new(steps: usize, most_picks: usize) -> Self {
        let bits = steps.div_ceil(most_picks).next_power_of_two().ilog2();
        let picks = steps >> bits;
        Self { bits, picks }
    }

    pub(crate) fn width(self) -> usize {
        1 << self.bits
    }

    /// Where the step at `index` stands among those that are picked, if it is.
    #[inline]
    pub(super) fn place(self, index: usize) -> Option<usize> {
        let group = index >> self.bits;
        // Always the first of its group would miss what a program does in every other step.
        let member = ((group as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize;
        ((index ^ member) & (self.width() - 1) == 0 && group < self.picks).then_some(group)
    }
}

/// A step on one rank. In a [`Series`], that is the rank that took longest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    /// Its place among the run's steps.
    pub index: usize,
    pub rank: RankId,
    /// Its number, and when it ran.
    pub frame: Frame,
    /// The frame's length, unless the application gave another.
    pub wall: f64,
}

impl Step {
    /// Of two that are as slow, the earlier counts as the slower.
    #[inline]
    pub(crate) fn is_slower_than(&self, other: &Self) -> bool {
        self.wall > other.wall || self.wall == other.wall && self.index < other.index
    }
}

/// Consecutive steps.
#[derive(Debug)]
pub(crate) struct Column {
    /// The application's numbers of the first and the last.
    pub numbers: [i64; 2],
    /// Its steps, each with the time at which the last rank began it. Where there are too many, the
    /// slowest of its neighbours stands for them, so that no outlier is lost.
    pub marks: Vec<(Step, i64)>,
}

/// A path's exclusive time in a step of each column: summed over threads, and the mean over ranks
/// and steps.
#[derive(Debug)]
pub(crate) struct Layer {
    pub name: String,
    pub region: Option<RegionId>,
    pub own: Vec<f64>,
}

/// The largest value of any rank for a name that ends in `_bytes`, else the mean.
#[derive(Debug)]
pub(crate) struct Scalar {
    pub name: String,
    /// For the steps that set it, in order, each with its index.
    pub values: Vec<(usize, f64)>,
}

#[derive(Debug)]
pub(crate) struct SlowStep {
    pub step: Step,
    /// Its wall time, as a mean over the ranks that have the step.
    pub mean: f64,
    /// Absent if no region took longer than usual, or most of the delay was outside all regions.
    pub cause: Option<Cause>,
}

#[derive(Debug)]
pub(crate) struct Cause {
    pub name: String,
    pub region: Option<RegionId>,
    pub rank: RankId,
    /// Its exclusive time in this step.
    pub own: f64,
    /// Its exclusive time in an ordinary step.
    pub usual: f64,
}
