//! One value for each step, combined across ranks. Times are in nanoseconds.

use std::io;

use scope_trace::Frame;
use scope_trace::ids::{RankId, RegionId};
use scope_trace::steps::{DEFAULT_SCALARS, RankSteps, StepRow, Steps, WALL_STEP, clean_path};
use scope_trace::table::Across;

use crate::run::Run;

/// How many paths get a layer of their own.
const LAYERS: usize = 8;

/// A run, step by step. The vectors in it, and in its layers and scalars, are as long as `steps`.
#[derive(Debug)]
pub(crate) struct Series {
    /// The application's step numbers, in order of time.
    pub steps: Vec<i64>,
    /// The step's wall time on its slowest rank.
    pub longest: Vec<f64>,
    /// The step's wall time, as a mean over the ranks that have the step.
    pub mean: Vec<f64>,
    /// When the step ran.
    pub periods: Vec<StepPeriod>,
    /// The median of `longest`.
    pub median: f64,
    /// The costliest paths, and then the rest together.
    pub layers: Vec<Layer>,
    /// Those that were set or sampled, without `step`, `mpi_rank` and `wall_step`.
    pub scalars: Vec<Scalar>,
    /// Slowest first.
    pub slowest: Vec<SlowStep>,
}

/// A step's place in time, on the run's clock.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StepPeriod {
    /// When the last rank began it.
    pub begun: i64,
    /// The rank that took longest, to which `start` and `end` belong.
    pub rank: RankId,
    pub start: i64,
    pub end: i64,
}

/// A path's exclusive time in each step: summed over threads, and the mean over ranks.
#[derive(Debug)]
pub(crate) struct Layer {
    pub name: String,
    pub region: Option<RegionId>,
    pub own: Vec<f64>,
}

/// The largest value of any rank for a name that ends in `_bytes`, else the mean. NaN if unset.
#[derive(Debug)]
pub(crate) struct Scalar {
    pub name: String,
    pub values: Vec<f64>,
}

#[derive(Debug)]
pub(crate) struct SlowStep {
    /// Index into [`Series::steps`].
    pub index: usize,
    /// The rank that took longest.
    pub rank: RankId,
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

/// A step number, after how many times the numbers have started over or stood still.
/// Within a rank these only rise, and they match across ranks that miss some steps.
type Key = (u32, i64);

fn next_key(previous: Option<Key>, step: i64) -> Key {
    let laps = previous.map_or(0, |(laps, last)| laps + u32::from(step <= last));
    (laps, step)
}

/// What has to be known before the series can be laid out.
pub(super) struct Survey<'a> {
    pub steps: &'a Steps,
    keys: Vec<Key>,
    own_by_path: Vec<f64>,
    is_scalar_used: Vec<bool>,
    wall_step: Option<usize>,
}

impl<'a> Survey<'a> {
    pub(super) fn of(steps: &'a Steps) -> io::Result<Self> {
        let mut survey = Self {
            steps,
            keys: Vec::new(),
            own_by_path: vec![0.0; steps.paths().len()],
            is_scalar_used: vec![false; steps.scalars().len()],
            wall_step: steps.find_scalar(WALL_STEP),
        };
        for rank in steps.ranks() {
            let mut keys = Vec::with_capacity(rank.frames);
            steps.for_each_row(rank, |row| {
                keys.push(next_key(keys.last().copied(), row.frame.step));
                for &path in &row.active {
                    survey.own_by_path[path] += row.times[path].exclusive;
                }
                let flags = survey.is_scalar_used.iter_mut().zip(&row.is_set);
                flags.for_each(|(is_used, is_set)| *is_used |= is_set);
                Ok(())
            })?;
            if keys != survey.keys {
                survey.keys.append(&mut keys);
                survey.keys.sort();
                survey.keys.dedup();
            }
        }
        Ok(survey)
    }

    /// Visits a rank's frames, each with its index in the series and its wall time.
    pub(super) fn for_each_step(
        &self,
        rank: &RankSteps,
        mut visit: impl FnMut(usize, f64, &StepRow),
    ) -> io::Result<()> {
        let (mut previous, mut index) = (None, 0);
        self.steps.for_each_row(rank, |row| {
            let key = *previous.insert(next_key(previous, row.frame.step));
            while self.keys[index] < key {
                index += 1;
            }
            let wall = self.wall_step.map_or(row.seconds(), |at| row.scalars[at]);
            visit(index, wall * 1e9, row);
            Ok(())
        })
    }

    pub(super) fn fill(&self, run: &Run) -> io::Result<Series> {
        let (count, names) = (self.keys.len(), self.steps.scalars());
        let (mut layers, layer_of) = self.empty_layers(run);
        let shown = (0..names.len())
            .filter(|&at| self.is_scalar_used[at] && !DEFAULT_SCALARS[..3].contains(&&*names[at]));
        let mut scalars = Vec::from_iter(shown.map(|at| (at, vec![(0.0, 0_u32); count])));
        let (mut longest, mut mean) = (vec![f64::MIN; count], vec![0.0; count]);
        let mut ranks = vec![0_u32; count];
        let mut periods = vec![StepPeriod::default(); count];

        for rank in self.steps.ranks() {
            self.for_each_step(rank, |index, wall, row| {
                let (period, Frame { start, end, .. }) = (&mut periods[index], row.frame);
                if ranks[index] == 0 || start > period.begun {
                    period.begun = start;
                }
                if wall > longest[index] {
                    (period.rank, period.start, period.end) = (RankId(rank.rank), start, end);
                }
                ranks[index] += 1;
                longest[index] = wall.max(longest[index]);
                mean[index] += wall;
                for &path in &row.active {
                    if let Some(layer) = layers.get_mut(layer_of[path]) {
                        layer.own[index] += row.times[path].exclusive * 1e9;
                    }
                }
                for (at, values) in scalars.iter_mut().filter(|(at, _)| row.is_set[*at]) {
                    let (sum, terms) = values[index];
                    values[index] = if names[*at].ends_with("_bytes") {
                        (row.scalars[*at].max(sum), 1)
                    } else {
                        (row.scalars[*at] + sum, terms + 1)
                    };
                }
            })?;
        }

        for sums in (layers.iter_mut().map(|layer| &mut layer.own)).chain([&mut mean]) {
            (sums.iter_mut().zip(&ranks)).for_each(|(sum, &ranks)| *sum /= f64::from(ranks));
        }
        let scalar = |(at, sums): (usize, Vec<(f64, u32)>)| Scalar {
            name: names[at].clone(),
            values: sums.iter().map(|&(sum, n)| sum / f64::from(n)).collect(),
        };
        Ok(Series {
            steps: self.keys.iter().map(|&(_, step)| step).collect(),
            median: Across::Median.of(longest.iter().copied(), count),
            longest,
            mean,
            periods,
            layers,
            scalars: scalars.into_iter().map(scalar).collect(),
            slowest: Vec::new(),
        })
    }

    /// The layers, and for each path the index of the one that it adds to.
    fn empty_layers(&self, run: &Run) -> (Vec<Layer>, Vec<usize>) {
        let own = &self.own_by_path;
        let mut paths = Vec::from_iter((0..own.len()).filter(|&path| own[path] > 0.0));
        paths.sort_by(|&a, &b| own[b].total_cmp(&own[a]));
        let layer = |(name, region)| Layer {
            name,
            region,
            own: vec![0.0; self.keys.len()],
        };
        let (mut layers, mut layer_of) = (Vec::new(), vec![LAYERS; own.len()]);
        for &path in paths.iter().take(LAYERS) {
            layer_of[path] = layers.len();
            layers.push(layer(self.identify(run, path)));
        }
        layers.extend((paths.len() > LAYERS).then(|| layer(("other regions".into(), None))));
        (layers, layer_of)
    }

    /// A path's name, and its region unless all its time was given by hand.
    pub(super) fn identify(&self, run: &Run, path: usize) -> (String, Option<RegionId>) {
        let path = &self.steps.paths()[path];
        let region = (run.regions().iter()).position(|region| clean_path(&region.name) == *path);
        (path.clone(), region.map(RegionId::at))
    }
}
