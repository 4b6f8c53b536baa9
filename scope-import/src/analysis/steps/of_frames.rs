//! The series of the frames that a run recorded.

use std::io;

use scope_trace::ids::{RankId, RegionId};
use scope_trace::steps::{DEFAULT_SCALARS, RankSteps, StepRow, Steps, WALL_STEP, clean_path};

use super::outline::Outline;
use super::series::{Scalar, Series, Step};
use super::tally::Tally;
use crate::run::Run;

pub(super) fn series(run: &Run, steps: &Steps) -> io::Result<Series> {
    let frames = Numbered::of(steps)?;
    let mut outline = Outline::new(frames.keys.len(), steps.paths().len());
    for rank in steps.ranks() {
        frames.for_each(rank, |step, _| outline.add(step))?;
    }

    let tally = Tally::new(outline, steps.paths().iter().map(String::as_str).collect());
    let mut scalars = Vec::from_iter(steps.scalars().iter().map(|name| Values::new(name)));
    for rank in steps.ranks() {
        let mut own = tally.of_rank(RankId(rank.rank));
        frames.for_each(rank, |step, row| {
            own.count(step);
            for &path in &row.active {
                own.add(path, row.times[path].exclusive * 1e9);
            }
            for &at in &row.set {
                if let Some(values) = &mut scalars[at] {
                    values.add(step.index, row.scalars[at]);
                }
            }
        })?;
        own.finish();
    }

    // A path whose time was all given by hand has no region.
    let region_of = |path: usize| {
        let mut names = run.regions().iter().map(|region| clean_path(&region.name));
        let place = names.position(|name| name == steps.paths()[path]);
        place.map(RegionId::at)
    };
    let scalars = scalars.into_iter().flatten();
    Ok(Series {
        scalars: scalars.filter_map(Values::into_scalar).collect(),
        ..tally.into_series(|index| frames.keys[index].1, region_of)
    })
}

/// A step number, after how many times the numbers have started over or stood still.
/// Within a rank these only rise, and they match across ranks that miss some steps.
type Key = (u32, i64);

fn next_key(previous: Option<Key>, step: i64) -> Key {
    let laps = previous.map_or(0, |(laps, last)| laps + u32::from(step <= last));
    (laps, step)
}

/// The frames of all ranks, under one list of steps.
struct Numbered<'a> {
    steps: &'a Steps,
    keys: Vec<Key>,
}

impl<'a> Numbered<'a> {
    fn of(steps: &'a Steps) -> io::Result<Self> {
        let (mut keys, mut sorted) = (Vec::new(), 0);
        let sort = |keys: &mut Vec<Key>| {
            keys.sort();
            keys.dedup();
            keys.len()
        };
        for rank in steps.ranks() {
            let mut previous = None;
            steps.for_each_frame(rank, |frame| {
                keys.push(*previous.insert(next_key(previous, frame.step)));
            })?;
            // Not after every rank, since each may number its steps in its own way.
            if keys.len() >= 2 * sorted {
                sorted = sort(&mut keys);
            }
        }
        sort(&mut keys);
        Ok(Self { steps, keys })
    }

    fn for_each(&self, rank: &RankSteps, mut visit: impl FnMut(Step, &StepRow)) -> io::Result<()> {
        let wall_step = self.steps.find_scalar(WALL_STEP);
        let (mut previous, mut index) = (None, 0);
        self.steps.for_each_row(rank, |row| {
            let key = *previous.insert(next_key(previous, row.frame.step));
            if self.keys[index] != key {
                index = self.keys.partition_point(|&other| other < key);
            }
            let step = Step {
                index,
                rank: RankId(rank.rank),
                frame: row.frame,
                wall: 1e9 * wall_step.map_or(row.seconds(), |at| row.scalars[at]),
            };
            visit(step, row);
            index += 1;
            Ok(())
        })
    }
}

/// What the ranks have set one scalar to.
struct Values<'a> {
    name: &'a str,
    /// A step's index, the sum or the largest of its values, and by how much to divide that.
    list: Vec<(usize, f64, u32)>,
    /// How long the list was when it last had each step once.
    combined: usize,
}

impl<'a> Values<'a> {
    /// `None` for a scalar that every frame has.
    fn new(name: &'a str) -> Option<Self> {
        (!DEFAULT_SCALARS[..3].contains(&name)).then(|| Self {
            name,
            list: Vec::new(),
            combined: 0,
        })
    }

    fn add(&mut self, index: usize, value: f64) {
        self.list.push((index, value, 1));
        if self.list.len() > 2 * self.combined {
            self.combine();
        }
    }

    fn combine(&mut self) {
        let is_size = self.name.ends_with("_bytes");
        self.list.sort_by_key(|&(index, ..)| index);
        self.list.dedup_by(|&mut (index, value, terms), kept| {
            match (index == kept.0, is_size) {
                (true, true) => kept.1 = kept.1.max(value),
                (true, false) => *kept = (index, kept.1 + value, kept.2 + terms),
                (false, _) => {}
            }
            index == kept.0
        });
        self.combined = self.list.len();
    }

    /// `None` if it was never set.
    fn into_scalar(mut self) -> Option<Scalar> {
        self.combine();
        let mean = |(index, sum, terms): (usize, f64, u32)| (index, sum / f64::from(terms));
        (!self.list.is_empty()).then(|| Scalar {
            name: self.name.to_owned(),
            values: self.list.into_iter().map(mean).collect(),
        })
    }
}
