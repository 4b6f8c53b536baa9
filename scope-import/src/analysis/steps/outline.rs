//! How long the steps took, in memory that does not grow with their number.

use std::ops::Range;

use scope_trace::table::Across;

use super::series::{Step, Stride};

/// Up to this many steps, the time of each is kept.
const MOST_TIMES: usize = 2_000_000;
/// How many of the slowest steps are explained.
const LISTED: usize = 10;

const MOST_COLUMNS: usize = 500;
const MOST_MARKS_A_COLUMN: usize = 40;
/// Each path has a sum in each column, so a run with very many paths gets fewer columns.
const MOST_SUMS: usize = 5_000_000;
const FEWEST_COLUMNS: usize = 20;

pub(super) struct Outline {
    pub count: usize,
    pub stride: Stride,
    /// The time of each step that `stride` picks.
    pub longest: Vec<f64>,
    pub median: f64,
    /// Slowest first.
    pub slowest: Vec<Step>,
    /// One for each `per_mark` steps.
    pub marks: Vec<Mark>,
    pub per_mark: usize,
    pub marks_per_column: usize,
}

/// A few neighbouring steps.
#[derive(Clone, Default)]
pub(super) struct Mark {
    pub slowest: Option<Step>,
    /// How many they are, summed over the ranks.
    pub steps: u64,
}

impl Outline {
    /// For `count` steps, in which time will be given to so many `paths`.
    pub(super) fn new(count: usize, paths: usize) -> Self {
        let columns = (MOST_SUMS / paths.max(1)).clamp(FEWEST_COLUMNS, MOST_COLUMNS);
        let per_mark = count.div_ceil(columns * MOST_MARKS_A_COLUMN);
        let (marks, stride) = (count.div_ceil(per_mark), Stride::new(count, MOST_TIMES));
        Self {
            count,
            stride,
            longest: vec![f64::MIN; stride.picks],
            median: 0.0,
            slowest: Vec::new(),
            marks: vec![Mark::default(); marks],
            per_mark,
            marks_per_column: marks.div_ceil(columns),
        }
    }

    /// Ranks come in order, so that of two that are as slow the first is named.
    #[inline]
    pub(super) fn add(&mut self, step: Step) {
        if let Some(place) = self.stride.place(step.index) {
            self.longest[place] = self.longest[place].max(step.wall);
        }
        let mark = &mut self.marks[step.index / self.per_mark];
        mark.steps += 1;
        if (mark.slowest.as_ref()).is_none_or(|slowest| step.is_slower_than(slowest)) {
            mark.slowest = Some(step);
        }
        if (self.slowest.get(LISTED - 1)).is_none_or(|last| step.is_slower_than(last)) {
            self.list(step);
        }
    }

    fn list(&mut self, step: Step) {
        let place = self.slowest.partition_point(|it| !step.is_slower_than(it));
        match self.place_among_slowest(step.index) {
            // Another rank took longer for it.
            Some(listed) if listed < place => return,
            Some(listed) => _ = self.slowest.remove(listed),
            None => self.slowest.truncate(LISTED - 1),
        }
        self.slowest.insert(place, step);
    }

    /// Once every step has been added.
    pub(super) fn finish(mut self) -> Self {
        self.median = Across::Median.of(self.longest.iter().copied(), 0);
        self
    }

    pub(super) fn per_column(&self) -> usize {
        self.per_mark * self.marks_per_column
    }

    pub(super) fn columns(&self) -> usize {
        self.count.div_ceil(self.per_column())
    }

    /// Whether a step is known to be no slower than the median.
    #[inline]
    pub(super) fn is_ordinary(&self, index: usize) -> bool {
        (self.stride.place(index)).is_some_and(|place| self.longest[place] <= self.median)
    }

    pub(super) fn place_among_slowest(&self, index: usize) -> Option<usize> {
        self.slowest.iter().position(|step| step.index == index)
    }

    /// The steps from `index` on whose time goes to the same sums: one of the slowest by itself,
    /// or else those up to the next of the slowest or the next column.
    pub(super) fn stretch_from(&self, index: usize) -> Range<usize> {
        let edges = self.slowest.iter().flat_map(|it| [it.index, it.index + 1]);
        let next_column = (index + 1).next_multiple_of(self.per_column());
        let later = edges.filter(|&edge| edge > index);
        index..later.fold(next_column, usize::min)
    }
}
