//! A run's time steps: the frames that it recorded, or the calls of one region.

use std::ops::Range;

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::{Frame, Frames};

use super::calls::Calls;
use super::model::Run;
use crate::error::{Error, Result};
use crate::input::{Periods, Rank};

/// A region can be the time step if its name ends in one of these words,
const STEP_WORDS: [&str; 4] = ["step", "timestep", "iteration", "cycle"];
/// each rank calls it at least this often,
const FEWEST_STEP_CALLS: u64 = 4;
/// and all together at most this often, as each step takes a microsecond or two to analyse.
const MOST_STEP_CALLS: u64 = 1_000_000;

impl Run {
    pub(crate) fn has_frames(&self) -> bool {
        self.ranks.iter().any(|rank| rank.frame_count > 0)
    }

    /// The region that the user named with `option`, which needs its single calls.
    pub(crate) fn require_region(&self, option: &str, name: &str) -> Result<RegionId> {
        self.require_calls(option)?;
        self.region_named(name).ok_or_else(|| {
            // `step` is the natural thing to type for `heat::Solver::step`.
            let wanted = name.to_lowercase();
            let names = || self.regions.iter().map(|region| &region.name);
            let similar = names().filter(|other| other.to_lowercase().contains(&wanted));
            let mut shown = Vec::from_iter(similar.take(12));
            if shown.is_empty() {
                shown.extend(names().take(12));
            }
            let label = self.label();
            Error::usage(format!(
                "{label} has no region {name:?}; among its regions are {shown:?}"
            ))
        })
    }

    /// Whether a region with this many calls in all is named and called as a time step is.
    pub(crate) fn could_be_step(&self, region: RegionId, calls: u64) -> bool {
        let last_word = self
            .name_of(region)
            .rsplit(|c: char| !c.is_alphanumeric())
            .next();
        (FEWEST_STEP_CALLS * self.ranks.len() as u64..=MOST_STEP_CALLS).contains(&calls)
            && last_word.is_some_and(|last| {
                STEP_WORDS
                    .iter()
                    .any(|word| last.eq_ignore_ascii_case(word))
            })
    }

    /// Of the regions that could be the time step, the one with the most time. Only their calls
    /// are read, so the steps can be known before the pass that divides time among them.
    pub(crate) fn likeliest_step(&self) -> Result<Option<RegionId>> {
        let mut calls = vec![0_u64; self.regions.len()];
        for thread in self.ranks.iter().flat_map(|rank| &rank.threads) {
            for slice in &thread.slices {
                calls[slice.region.index()] += slice.kept();
            }
        }
        let candidates = self
            .region_ids()
            .zip(calls)
            .filter(|&(region, calls)| self.shows(region) && self.could_be_step(region, calls));
        let candidates = Vec::from_iter(candidates.map(|(region, _)| region));
        if candidates.len() < 2 {
            return Ok(candidates.first().copied());
        }
        let mut times = Vec::new();
        for region in candidates {
            let mut time = 0.0;
            for rank in &self.ranks {
                let steps = rank.steps(Some(region))?.list;
                time += steps
                    .iter()
                    .map(|step| step.end.abs_diff(step.start) as f64)
                    .sum::<f64>();
            }
            times.push((time, region));
        }
        Ok(times
            .into_iter()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, region)| region))
    }

    /// The error for a command that cannot do without frames.
    pub(crate) fn no_frames(&self, frame_region: Option<&str>) -> Error {
        let label = self.label();
        Error::usage(match frame_region {
            _ if self.window.is_some() && (frame_region.is_some() || self.has_frames()) => {
                format!("{label} has no whole step in its window")
            }
            Some(name) => format!("{label} has no call of {name:?} on these ranks"),
            None => format!(
                "{label} has no frames; name the region that is one time step with --frame-region"
            ),
        })
    }
}

impl Rank {
    /// The calls of `region` as frames, or else the frames that the rank recorded.
    pub(crate) fn steps(&self, region: Option<RegionId>) -> Result<Frames> {
        region.map_or_else(|| self.frames(), |region| self.calls_as_frames(region))
    }

    /// Calls that overlap, by recursion or on several threads, make one frame together. They are
    /// numbered over the whole run, so that a window does not change a step's number.
    fn calls_as_frames(&self, region: RegionId) -> Result<Frames> {
        let threads = self
            .thread_ids()
            .map(|thread| self.periods_in(region, thread));
        let threads = threads.collect::<Result<Vec<_>>>()?;
        let periods = Periods::from_iter(threads.iter().flat_map(Periods::iter));
        let frame = |(step, Range { start, end })| Frame { step, start, end };
        let list = (0..).zip(periods.iter()).map(frame).collect();
        Ok(self.clipped(Frames {
            list,
            ..Frames::default()
        }))
    }

    /// When a thread is in a region, whatever the window.
    pub(super) fn periods_in(&self, region: RegionId, thread: ThreadId) -> Result<Periods> {
        let slices = self
            .thread(thread)
            .slices
            .iter()
            .filter(|slice| slice.region == region);
        let slices = Vec::from_iter(slices.copied());
        Calls::new(self, &slices)?
            .map(|call| call.map(|call| call.start..call.end))
            .collect()
    }
}
