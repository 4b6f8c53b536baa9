//! The series of the steps that are the calls of one region.
//!
//! Those calls are read before the pass, and wait in a spool. The pass then finds the step that a
//! moment is in from one block of them at a time.

use std::io;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use scope_trace::Frame;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::steps::{Spool, Stored};
use scope_trace::tree::{Open, Visitor};

use super::outline::Outline;
use super::series::{Series, Step};
use super::tally::{RankTally, Tally};
use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::input::Periods;
use crate::run::{Rank, Run};

pub(super) struct RegionSteps<'a> {
    steps: Spooled<'a>,
    /// By region, whether its time is shown.
    counts: Vec<bool>,
    tally: Tally<'a>,
}

impl<'a> RegionSteps<'a> {
    /// `None` if no rank has a step.
    pub(super) fn new(run: &'a Run, region: RegionId) -> Result<Option<Self>> {
        let steps = Spooled::read(run, region)?;
        if steps.count == 0 {
            return Ok(None);
        }
        let mut outline = Outline::new(steps.count, run.regions().len());
        for rank in run.ranks() {
            steps.for_each(rank, |step| outline.add(step))?;
        }
        let counts = |region| run.shows(region) && run.is_recorded(region);
        let names = run.region_ids().map(|region| run.name_of(region));
        Ok(Some(Self {
            steps,
            counts: run.region_ids().map(counts).collect(),
            tally: Tally::new(outline, names.collect()),
        }))
    }

    pub(super) fn into_series(self) -> Series {
        let number_of = |index| self.steps.number_of(index);
        (self.tally).into_series(number_of, |path| Some(RegionId::at(path)))
    }
}

/// The steps of every rank.
struct Spooled<'a> {
    run: &'a Run,
    spool: Spool,
    /// For each of the run's ranks.
    blocks: Vec<Vec<Block>>,
    /// A window can leave gaps in the numbers. This is the first step after each: its number and
    /// its index.
    resumptions: Vec<(i64, usize)>,
    count: usize,
}

struct Block {
    frames: Stored<Frame>,
    /// That of the last frame.
    end: i64,
}

impl<'a> Spooled<'a> {
    fn read(run: &'a Run, region: RegionId) -> Result<Self> {
        let spool = Spool::default();
        let store = |rank: &Rank| {
            let (mut blocks, mut numbers) = (Vec::new(), Vec::<Range<i64>>::new());
            rank.for_each_block_of_steps(region, |frames| {
                for &Frame { step, .. } in frames {
                    match numbers.last_mut() {
                        Some(last) if last.end == step => last.end += 1,
                        _ => numbers.push(step..step + 1),
                    }
                }
                blocks.extend(frames.last().map(|last| Block {
                    frames: spool.store(frames),
                    end: last.end,
                }));
            })?;
            Ok((blocks, numbers))
        };
        let (mut blocks, mut numbers) = (Vec::new(), Vec::new());
        run.for_each_rank(store, |_, of_rank| {
            blocks.push(of_rank.0);
            numbers.extend(of_rank.1);
            Ok(())
        })?;

        let (mut resumptions, mut count) = (Vec::new(), 0);
        for Range { start, end } in Periods::from_iter(numbers).iter() {
            resumptions.push((start, count));
            count += (end - start) as usize;
        }
        Ok(Self {
            run,
            spool,
            blocks,
            resumptions,
            count,
        })
    }

    #[inline]
    fn index_of(&self, number: i64) -> usize {
        let later = self.resumptions.partition_point(|it| it.0 <= number);
        let (first, index) = self.resumptions[later - 1];
        index + (number - first) as usize
    }

    fn number_of(&self, index: usize) -> i64 {
        let later = self.resumptions.partition_point(|it| it.1 <= index);
        let (number, first) = self.resumptions[later - 1];
        number + (index - first) as i64
    }

    fn blocks_of(&self, rank: &Rank) -> &[Block] {
        &self.blocks[self.run.ranks().partition_point(|it| it.id < rank.id)]
    }

    fn for_each(&self, rank: &Rank, mut visit: impl FnMut(Step)) -> io::Result<()> {
        for block in self.blocks_of(rank) {
            for frame in self.spool.load(&block.frames)? {
                visit(Step {
                    index: self.index_of(frame.step),
                    rank: rank.id(),
                    frame,
                    wall: frame.end.saturating_sub(frame.start) as f64,
                });
            }
        }
        Ok(())
    }
}

impl Analysis for RegionSteps<'_> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        let mut tally = self.tally.of_rank(rank.id());
        self.steps.for_each(rank, |step| tally.count(step))?;
        Ok(Mutex::new(Divider {
            steps: &self.steps,
            counts: &self.counts,
            blocks: self.steps.blocks_of(rank),
            loaded: None,
            frames: Vec::new(),
            place: 0,
            current: 0..0,
            tally,
            outcome: Ok(()),
        }))
    }
}

/// Divides the own time of one rank's calls among its steps.
struct Divider<'a> {
    steps: &'a Spooled<'a>,
    counts: &'a [bool],
    blocks: &'a [Block],
    /// The block that `frames` is.
    loaded: Option<usize>,
    frames: Vec<Frame>,
    /// That of the frame that was found last.
    place: usize,
    /// When the step ran that `tally` has entered.
    current: Range<i64>,
    tally: RankTally<'a>,
    outcome: io::Result<()>,
}

impl Divider<'_> {
    #[inline(never)]
    fn divide(&mut self, region: RegionId, mut from: i64, to: i64) {
        while from < to
            && let Some(Frame { step, start, end }) = self.first_to_end_after(from)
            && start < to
        {
            self.current = start..end;
            self.tally.enter(self.steps.index_of(step));
            let overlap = to.min(end).saturating_sub(from.max(start));
            self.tally.add(region.index(), overlap as f64);
            from = end;
        }
    }

    #[inline]
    fn first_to_end_after(&mut self, time: i64) -> Option<Frame> {
        let is_at = |&place: &usize| match self.frames.get(place.wrapping_sub(1)..=place) {
            Some([before, frame]) => before.end <= time && time < frame.end,
            _ => false,
        };
        // A thread goes forward in time, so it is nearly always in the next step or the same.
        let near = [self.place + 1, self.place].into_iter().find(is_at);
        self.place = near.or_else(|| self.search(time))?;
        self.frames.get(self.place).copied()
    }

    fn search(&mut self, time: i64) -> Option<usize> {
        let block = self.blocks.partition_point(|block| block.end <= time);
        let stored = &self.blocks.get(block)?.frames;
        if self.loaded.replace(block) != Some(block) {
            self.frames = self.steps.spool.load(stored).unwrap_or_else(|error| {
                self.outcome = Err(error);
                Vec::new()
            });
        }
        Some(self.frames.partition_point(|frame| frame.end <= time))
    }
}

impl RankVisitor for Mutex<Divider<'_>> {
    fn visitor(&self, _: ThreadId) -> impl ThreadVisitor {
        Turn(locked(self))
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn finish(self) -> Result<()> {
        let Divider { tally, outcome, .. } = unlocked(self);
        tally.finish();
        Ok(outcome?)
    }
}

/// One thread's use of the divider.
struct Turn<'t, 'a>(MutexGuard<'t, Divider<'a>>);

impl Visitor for Turn<'_, '_> {
    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        let (divider, region) = (&mut *self.0, call.region);
        if !divider.counts[region.index()] {
            return;
        }
        if divider.current.start <= from && to <= divider.current.end {
            (divider.tally).add(region.index(), to.wrapping_sub(from) as f64);
        } else {
            divider.divide(region, from, to);
        }
    }
}

impl ThreadVisitor for Turn<'_, '_> {}
