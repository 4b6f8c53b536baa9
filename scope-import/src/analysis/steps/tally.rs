//! Adds up each path's own time in the steps, once their outline is known.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;
use std::sync::Mutex;

use scope_trace::ids::{RankId, RegionId};

use super::outline::Outline;
use super::series::{Cause, Column, Layer, Series, SlowStep, Step};
use super::slowest::{Case, Suspect};
use crate::analysis::mpi::is_mpi;
use crate::analysis::pass::{locked, unlocked};

/// How many paths get a layer of their own.
const LAYERS: usize = 8;
/// A rank hands in this many sums at a time, so that ranks seldom wait for one another.
const BATCH: usize = 4096;

/// The sums of all ranks.
pub(super) struct Tally<'a> {
    outline: Outline,
    paths: Vec<&'a str>,
    sums: Mutex<Sums>,
}

struct Sums {
    /// By path and column. A path that has had no time has no columns.
    own: Vec<Vec<f64>>,
    /// For each mark, when the last rank began its slowest step.
    begun: Vec<i64>,
    /// For each of the slowest steps.
    cases: Vec<Case>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(outline: Outline, paths: Vec<&'a str>) -> Self {
        let sums = Sums {
            own: vec![Vec::new(); paths.len()],
            begun: vec![i64::MIN; outline.marks.len()],
            cases: vec![Case::default(); outline.slowest.len()],
        };
        Self {
            outline: outline.finish(),
            paths,
            sums: sums.into(),
        }
    }

    pub(super) fn of_rank(&self, rank: RankId) -> RankTally<'_> {
        RankTally {
            all: self,
            rank,
            stretch: 0..0,
            slow: None,
            is_ordinary: false,
            own: Vec::new(),
            active: Vec::new(),
            batch: Vec::new(),
            begun: Vec::new(),
            ordinary: (0, 0.0),
            in_slowest: vec![None; self.outline.slowest.len()],
        }
    }

    /// `number_of` gives the number of the step at an index, and `region_of` the region of a path.
    pub(super) fn into_series(
        self,
        number_of: impl Fn(usize) -> i64,
        region_of: impl Fn(usize) -> Option<RegionId>,
    ) -> Series {
        let (outline, Sums { own, begun, cases }) = (self.outline, unlocked(self.sums));
        let identify = |path: usize| (self.paths[path].to_owned(), region_of(path));
        let verdict = |(&step, case): (&Step, Case)| {
            let suspect = case.culprit();
            let cause = suspect.path.map(identify).map(|(name, region)| Cause {
                name,
                region,
                rank: suspect.rank,
                own: suspect.own,
                usual: suspect.usual,
            });
            let mean = case.wall / f64::from(case.ranks);
            SlowStep { step, mean, cause }
        };
        Series {
            count: outline.count,
            stride: outline.stride,
            median: outline.median,
            columns: columns(&outline, &begun, number_of),
            per_column: outline.per_column(),
            layers: layers(&outline, &own, identify),
            scalars: Vec::new(),
            slowest: outline.slowest.iter().zip(cases).map(verdict).collect(),
            longest: outline.longest,
        }
    }
}

fn columns(outline: &Outline, begun: &[i64], number_of: impl Fn(usize) -> i64) -> Vec<Column> {
    let (width, marks) = (outline.per_column(), outline.marks_per_column);
    let groups = outline.marks.chunks(marks).zip(begun.chunks(marks));
    let columns = (0..).step_by(width).zip(groups);
    Vec::from_iter(columns.map(|(first, (marks, begun))| {
        let marks = marks.iter().zip(begun);
        Column {
            numbers: [first, outline.count.min(first + width) - 1].map(&number_of),
            marks: Vec::from_iter(marks.filter_map(|(mark, &begun)| Some((mark.slowest?, begun)))),
        }
    }))
}

fn layers(
    outline: &Outline,
    own: &[Vec<f64>],
    identify: impl Fn(usize) -> (String, Option<RegionId>),
) -> Vec<Layer> {
    let totals = Vec::from_iter(own.iter().map(|columns| columns.iter().sum::<f64>()));
    let mut paths = Vec::from_iter((0..own.len()).filter(|&path| totals[path] > 0.0));
    paths.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
    let (costliest, others) = paths.split_at(paths.len().min(LAYERS));

    let layer = |(name, region), paths: &[usize]| {
        let columns = outline.marks.chunks(outline.marks_per_column).enumerate();
        let means = columns.map(|(column, marks)| {
            let sum: f64 = paths.iter().map(|&path| own[path][column]).sum();
            sum / marks.iter().map(|mark| mark.steps).sum::<u64>() as f64
        });
        let own = means.collect();
        Layer { name, region, own }
    };
    let rest = (!others.is_empty()).then(|| layer(("other regions".into(), None), others));
    let layers = costliest.iter().map(|&path| layer(identify(path), &[path]));
    layers.chain(rest).collect()
}

/// The sums of one rank. Each of its steps is [counted](Self::count) once, before any time is
/// added to it. Its threads may then [enter](Self::enter) it again.
pub(super) struct RankTally<'a> {
    all: &'a Tally<'a>,
    rank: RankId,
    /// The step that was entered last is one of these, whose time goes to the same sums.
    stretch: Range<usize>,
    /// Its place among the slowest.
    slow: Option<usize>,
    is_ordinary: bool,
    /// By path.
    own: Vec<Own>,
    /// The paths that have time in this stretch.
    active: Vec<usize>,
    /// Path, column and own time, yet to be handed in.
    batch: Vec<(usize, usize, f64)>,
    /// Marks, each with the start of its slowest step on this rank.
    begun: Vec<(usize, i64)>,
    /// How many ordinary steps there are, and the sum of their wall times.
    ordinary: (u64, f64),
    /// For each of the slowest steps that the rank has, its wall time, and its own time by path.
    in_slowest: Vec<Option<(f64, BTreeMap<usize, f64>)>>,
}

#[derive(Clone, Copy, Default)]
struct Own {
    in_stretch: f64,
    in_ordinary: f64,
}

impl RankTally<'_> {
    /// Counts a step, and enters it.
    #[inline]
    pub(super) fn count(&mut self, step: Step) {
        self.enter(step.index);
        self.ordinary.0 += u64::from(self.is_ordinary);
        self.ordinary.1 += if self.is_ordinary { step.wall } else { 0.0 };
        if let Some(place) = self.slow {
            self.in_slowest[place] = Some((step.wall, BTreeMap::new()));
        }
        let outline = &self.all.outline;
        let mark = step.index / outline.per_mark;
        if (outline.marks[mark].slowest.as_ref()).is_some_and(|it| it.index == step.index) {
            self.begun.push((mark, step.frame.start));
        }
    }

    /// Makes the step at `index` the one that time is added to.
    #[inline]
    pub(super) fn enter(&mut self, index: usize) {
        let outline = &self.all.outline;
        if !self.stretch.contains(&index) {
            self.leave_stretch();
            self.stretch = outline.stretch_from(index);
            self.slow = outline.place_among_slowest(index);
        }
        self.is_ordinary = outline.is_ordinary(index);
    }

    #[inline]
    pub(super) fn add(&mut self, path: usize, ns: f64) {
        if path >= self.own.len() {
            self.own.resize(path + 1, Own::default());
        }
        let own = &mut self.own[path];
        if own.in_stretch == 0.0 && ns != 0.0 {
            self.active.push(path);
        }
        own.in_stretch += ns;
        own.in_ordinary += if self.is_ordinary { ns } else { 0.0 };
    }

    fn leave_stretch(&mut self) {
        let column = self.stretch.start / self.all.outline.per_column();
        let mut slow = self.slow.and_then(|place| self.in_slowest[place].as_mut());
        for path in self.active.drain(..) {
            let own = mem::take(&mut self.own[path].in_stretch);
            self.batch.push((path, column, own));
            if let Some((_, by_path)) = &mut slow {
                *by_path.entry(path).or_default() += own;
            }
        }
        if self.batch.len() >= BATCH {
            self.hand_in(&mut locked(&self.all.sums));
        }
    }

    fn hand_in(&mut self, sums: &mut Sums) {
        let columns = self.all.outline.columns();
        for (path, column, own) in self.batch.drain(..) {
            sums.own[path].resize(columns, 0.0);
            sums.own[path][column] += own;
        }
    }

    pub(super) fn finish(mut self) {
        self.leave_stretch();
        let sums = &mut *locked(&self.all.sums);
        self.hand_in(sums);
        for &(mark, start) in &self.begun {
            sums.begun[mark] = sums.begun[mark].max(start);
        }

        let (ordinary_steps, ordinary_wall) = self.ordinary;
        let suspect = |path, own, in_ordinary: f64| Suspect {
            path,
            rank: self.rank,
            own,
            usual: in_ordinary / ordinary_steps.max(1) as f64,
        };
        let outside = ordinary_wall - self.own.iter().map(|it| it.in_ordinary).sum::<f64>();
        for (case, seen) in sums.cases.iter_mut().zip(&self.in_slowest) {
            let Some((wall, by_path)) = seen else {
                continue;
            };
            (case.ranks, case.wall) = (case.ranks + 1, case.wall + wall);
            for (&path, &own) in by_path {
                let suspect = suspect(Some(path), own, self.own[path].in_ordinary);
                case.consider(suspect, is_mpi(self.all.paths[path]));
            }
            let inside: f64 = by_path.values().sum();
            case.consider(suspect(None, wall - inside, outside), false);
        }
    }
}
