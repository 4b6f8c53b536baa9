//! A run's time steps, lined up across ranks by their position.

use scope::analysis::{FrameSplit, FrameTime};
use scope::trace::Frames;

use super::subject::Subject;
use crate::error::Result;
use crate::frames;
use crate::run::{Rank, Run};

/// A region is taken for the time step if its name ends in one of these words,
const STEP_WORDS: [&str; 4] = ["step", "timestep", "iteration", "cycle"];
/// each rank calls it about this often,
const STEP_CALLS: std::ops::RangeInclusive<u64> = 4..=100_000;
/// and it covers this part of the run.
const STEP_SHARE: f64 = 0.5;

pub struct Series {
    /// The region whose calls are the steps, unless the program recorded frames.
    pub region: Option<u32>,
    /// The program's number for each step.
    pub numbers: Vec<i64>,
    /// How long each step took on its slowest rank.
    pub longest: Vec<i64>,
}

impl Series {
    /// The calls of the region `named`, else the recorded frames, else the calls of a region that
    /// looks like the time step. `examine` sees each rank's frames on the way.
    pub fn find(
        subject: &Subject,
        named: Option<&str>,
        mut examine: impl FnMut(&Rank, &Frames),
    ) -> Result<Option<Self>> {
        let run = subject.run;
        let region = match named {
            Some(name) => Some(frames::find_region(run, name)?),
            None if run.ranks().iter().any(|rank| rank.frame_count > 0) => None,
            None => match guess_step_region(subject) {
                None => return Ok(None),
                guessed => guessed,
            },
        };
        let (mut numbers, mut longest) = (Vec::new(), Vec::new());
        // One rank at a time, as a rank can have millions of frames.
        for rank in run.ranks() {
            let frames = frames::of_rank(rank, region)?;
            numbers.extend(frames.list.iter().skip(numbers.len()).map(|frame| frame.step));
            longest.resize(numbers.len(), 0);
            for (longest, frame) in longest.iter_mut().zip(&frames.list) {
                *longest = frame.end.saturating_sub(frame.start).max(*longest);
            }
            examine(rank, &frames);
        }
        Ok((!numbers.is_empty()).then_some(Self { region, numbers, longest }))
    }

    /// Streams the time of each rank's regions in each step into a sum that `start` makes from the
    /// rank's frames, and hands the sums to `gather` in order of rank.
    pub fn split<'a, Sum: Send>(
        &self,
        run: &'a Run,
        start: impl Fn(&Frames) -> Sum + Sync,
        add: impl Fn(&mut Sum, FrameTime) + Sync,
        mut gather: impl FnMut(&'a Rank, Sum),
    ) -> Result<()> {
        let work = |rank: &Rank| {
            let frames = frames::of_rank(rank, self.region)?;
            let mut sum = start(&frames);
            let mut sink = |piece: FrameTime| {
                if piece.exclusive_ns > 0 {
                    add(&mut sum, piece);
                }
            };
            if rank.is_summary() {
                rank.frame_times(&frames)?.into_iter().for_each(sink);
            } else {
                for thread in 0..rank.threads.len() {
                    rank.walk(thread, &mut FrameSplit::new(&frames.list, &mut sink))?;
                }
            }
            Ok(sum)
        };
        run.for_each_rank(work, |rank, sum| {
            gather(rank, sum);
            Ok(())
        })
    }
}

/// The region that looks like the time step.
pub fn guess_step_region(subject: &Subject) -> Option<u32> {
    let run = subject.run;
    let is_named_so = |region: u32| {
        let last = run.name(region).rsplit(|c: char| !c.is_alphanumeric()).next();
        last.is_some_and(|last| STEP_WORDS.iter().any(|word| last.eq_ignore_ascii_case(word)))
    };
    let candidates = subject.regions.iter().filter(|(region, stats)| {
        is_named_so(*region)
            && STEP_CALLS.contains(&(stats.calls / subject.ranks() as u64))
            && subject.per_rank(stats.total_ns) >= STEP_SHARE * run.wall_ns() as f64
    });
    let (region, _) = candidates.max_by_key(|(_, stats)| stats.total_ns)?;
    (!run.is_summary()).then_some(*region)
}

/// The middle value, or the upper of the middle two. `values` must not be empty.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The median of each quarter of at least four values: a trend that single outliers cannot bend.
pub fn quarters(values: &[f64]) -> [f64; 4] {
    let edge = |quarter: usize| quarter * values.len() / 4;
    [0, 1, 2, 3].map(|quarter| median(values[edge(quarter)..edge(quarter + 1)].iter().copied()))
}
