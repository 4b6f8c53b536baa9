//! Works out the numbers of each frame from what was stored.

use std::io;

use super::declared::{MPI_RANK, STEP, WALL_STEP};
use super::rank::{RankSteps, WINDOW};
use super::room;
use super::{Steps, path};
use crate::model::{Frame, FrameValue, ValueKind};
use crate::tree::FrameTime;

/// One frame of one rank.
#[derive(Debug)]
pub struct StepRow {
    /// Its step number and its place in time.
    pub frame: Frame,
    /// One for each of [`Steps::scalars`]; 0 unless it was set.
    pub scalars: Vec<f64>,
    /// The scalars that were set, in no order.
    pub set: Vec<usize>,
    is_set: Vec<bool>,
    /// One for each of [`Steps::paths`].
    pub times: Vec<Timing>,
    /// The paths that ran or were given a time, in no order. All others have zeros.
    pub active: Vec<usize>,
    is_active: Vec<bool>,
}

/// A path's part of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    /// The calls that began in the frame. A time given by hand counts as one.
    pub calls: u64,
    /// Seconds, with nested calls.
    pub inclusive: f64,
    /// Seconds, without them.
    pub exclusive: f64,
}

impl StepRow {
    /// From the frame's beginning to its end, whatever its `wall_step` was set to.
    pub fn seconds(&self) -> f64 {
        self.frame.end.saturating_sub(self.frame.start) as f64 / 1e9
    }

    fn timing(&mut self, path: usize) -> &mut Timing {
        if !std::mem::replace(&mut self.is_active[path], true) {
            self.active.push(path);
        }
        &mut self.times[path]
    }

    fn begin(&mut self, frame: Frame) {
        self.frame = frame;
        for scalar in self.set.drain(..) {
            (self.scalars[scalar], self.is_set[scalar]) = (0.0, false);
        }
        for path in self.active.drain(..) {
            self.times[path] = Timing::default();
            self.is_active[path] = false;
        }
    }

    fn set(&mut self, scalar: Option<usize>, value: f64) {
        if let Some(scalar) = scalar {
            self.scalars[scalar] = value;
            if !std::mem::replace(&mut self.is_set[scalar], true) {
                self.set.push(scalar);
            }
        }
    }

    /// Sums in nanoseconds, which is exact, so that the order of the pieces cannot show.
    fn measure<'a>(&mut self, times: impl Iterator<Item = &'a FrameTime>, paths: &[usize]) {
        for time in times {
            let timing = self.timing(paths[time.region as usize]);
            timing.calls = timing.calls.saturating_add(time.calls);
            timing.inclusive += time.inclusive_ns as f64;
            timing.exclusive += time.exclusive_ns as f64;
        }
        for &path in &self.active {
            self.times[path].inclusive /= 1e9;
            self.times[path].exclusive /= 1e9;
        }
    }

    fn apply(&mut self, given: &FrameValue, (scalar, path): (Option<usize>, usize)) {
        let value = given.value;
        match given.kind {
            _ if !value.is_finite() => {}
            ValueKind::Scalar => self.set(scalar, value),
            ValueKind::AddTime => {
                // JSON has no infinity.
                let plus = |time: f64| (time + value).clamp(f64::MIN, f64::MAX);
                let timing = self.timing(path);
                timing.calls = timing.calls.saturating_add(1);
                timing.inclusive = plus(timing.inclusive);
                timing.exclusive = plus(timing.exclusive);
            }
            ValueKind::AssignTime => {
                let timing = self.timing(path);
                timing.calls = timing.calls.max(1);
                (timing.inclusive, timing.exclusive) = (value, value);
            }
        }
    }
}

impl Steps {
    /// Visits the frames of one of [`ranks`](Self::ranks) without their numbers, in order.
    pub fn for_each_frame(&self, rank: &RankSteps, mut visit: impl FnMut(Frame)) -> io::Result<()> {
        for window in &rank.windows {
            (self.spool.load(&window.frames)?.into_iter()).for_each(&mut visit);
        }
        Ok(())
    }

    /// Visits the frames of one of [`ranks`](Self::ranks), in order.
    pub fn for_each_row(
        &self,
        rank: &RankSteps,
        mut visit: impl FnMut(&StepRow) -> io::Result<()>,
    ) -> io::Result<()> {
        let scalar = |name: &str| self.find_scalar(name);
        let path = |name: &str| path::position(&self.paths, &path::clean(name));
        let [step, mpi_rank, wall_step] = [STEP, MPI_RANK, WALL_STEP].map(scalar);
        let names = Vec::from_iter(rank.names.iter().map(|n| (scalar(&n.name), path(&n.name))));
        let mut paths = Vec::new();
        for (region, name) in &rank.regions {
            paths.resize(*region as usize, 0);
            paths.push(path(name));
        }

        let mut row = StepRow {
            frame: Frame {
                step: 0,
                start: 0,
                end: 0,
            },
            scalars: vec![0.0; self.scalars.len()],
            set: Vec::new(),
            is_set: vec![false; self.scalars.len()],
            times: vec![Timing::default(); self.paths.len()],
            active: Vec::new(),
            is_active: vec![false; self.paths.len()],
        };
        let mut times_by_frame = vec![Vec::new(); rank.frames.min(WINDOW)];
        for window in &rank.windows {
            // The bytes, what they decode to, and lists that double as they grow.
            room::require(5 * window.bytes())?;
            for stored in &window.times {
                for time in self.spool.load(stored)? {
                    if let Some(times) = times_by_frame.get_mut(time.frame as usize % WINDOW) {
                        times.push(time);
                    }
                }
            }
            let mut values = self.spool.load(&window.values)?.into_iter().peekable();
            for (index, frame) in self.spool.load(&window.frames)?.into_iter().enumerate() {
                row.begin(frame);
                row.set(step, frame.step as f64);
                row.set(mpi_rank, rank.rank.into());
                row.set(wall_step, row.seconds());
                row.measure(times_by_frame[index].iter(), &paths);
                times_by_frame[index].clear();
                while let Some(value) = values.next_if(|v| v.frame as usize % WINDOW == index) {
                    row.apply(&value, names[value.name as usize]);
                }
                visit(&row)?;
            }
        }
        Ok(())
    }
}
