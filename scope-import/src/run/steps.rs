//! A run's time steps: the frames that it recorded, or the calls of one region.

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::{Call, Frame, Frames};

use super::calls::Calls;
use super::model::Run;
use crate::error::{Error, Result};
use crate::input::{Periods, Rank};

/// A region can be the time step if its name ends in one of these words,
const STEP_WORDS: [&str; 4] = ["step", "timestep", "iteration", "cycle"];
/// and each rank calls it at least this often.
const FEWEST_STEP_CALLS: u64 = 4;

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
        calls >= FEWEST_STEP_CALLS * self.ranks.len() as u64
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
                rank.for_each_block_of_steps(region, |steps| {
                    let lengths = steps.iter().map(|step| step.end.abs_diff(step.start));
                    time += lengths.sum::<u64>() as f64;
                })?;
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
        let Some(region) = region else {
            return self.frames();
        };
        let mut frames = Frames::default();
        self.for_each_block_of_steps(region, |steps| frames.list.extend(steps))?;
        Ok(frames)
    }

    /// Hands the calls of `region` to `take` as frames, some at a time.
    ///
    /// Calls that overlap, by recursion or on several threads, make one frame together. They are
    /// numbered over the whole run, so that a window does not change a step's number.
    pub(crate) fn for_each_block_of_steps(
        &self,
        region: RegionId,
        mut take: impl FnMut(&[Frame]),
    ) -> Result<()> {
        let slices = self.threads.iter().flat_map(|thread| &thread.slices);
        let slices = Vec::from_iter(slices.filter(|it| it.region == region).copied());
        let mut take = |list| {
            let frames = Frames {
                list,
                ..Frames::default()
            };
            take(&self.clipped(frames).list);
        };
        let (mut calls, mut latest) = (Calls::new(self, &slices)?, None::<Frame>);
        while let Some(calls) = calls.next_block()? {
            let mut ended = Vec::with_capacity(calls.len());
            for &Call { start, end, .. } in calls {
                match &mut latest {
                    Some(frame) if start < frame.end => frame.end = frame.end.max(end),
                    _ => {
                        let step = latest.map_or(0, |frame| frame.step + 1);
                        ended.extend(latest.replace(Frame { step, start, end }));
                    }
                }
            }
            take(ended);
        }
        take(Vec::from_iter(latest));
        Ok(())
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
