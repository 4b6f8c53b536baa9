//! Adds up each region's time in each frame, fast enough to do it while the program runs.

use std::ops::Range;

use super::repeats::Summing;
use crate::ids::NodeId;
use crate::model::{Call, Frame};
use crate::tree::{Closed, FrameSplit, FrameTime, FrameTimes, Open, Visitor, is_outermost};

const SLOTS: usize = 256;
/// Stands for the time between frames, which is not counted.
const NO_FRAME: u32 = u32::MAX;

/// Does what a [`FrameSplit`] into [`FrameTimes`] does. Nearly every piece of time lies in the
/// same frame as the one before, and those are summed in a small table first.
pub(super) struct FrameSums<'a> {
    frames: &'a [Frame],
    times: &'a mut FrameTimes,
    /// The frame that the last piece ended in, and its span.
    frame: u32,
    span: Range<i64>,
    /// By region, modulo their number.
    slots: [FrameTime; SLOTS],
    /// For each slot, the last node that was found to be no recursion. Programs loop.
    outermost: [NodeId; SLOTS],
}

impl<'a> FrameSums<'a> {
    /// `times` is complete once this is dropped.
    pub(super) fn new(frames: &'a [Frame], times: &'a mut FrameTimes) -> Self {
        let unused = FrameTime {
            frame: NO_FRAME,
            ..FrameTime::default()
        };
        Self {
            frames,
            times,
            frame: NO_FRAME,
            span: 0..0,
            slots: [unused; SLOTS],
            outermost: [NodeId(u32::MAX); SLOTS],
        }
    }

    /// What a call adds to its region's total.
    #[inline(always)]
    fn total(&mut self, &Closed { call, node, .. }: &Closed, outer: &[Open]) -> i64 {
        let known = &mut self.outermost[call.region as usize % SLOTS];
        if *known != node {
            if !is_outermost(call.region(), outer) {
                return 0;
            }
            *known = node;
        }
        call.end - call.start
    }

    /// The sum that takes the whole of `from..to`, unless that leaves the current frame.
    #[inline(always)]
    fn slot(&mut self, region: u32, from: i64, to: i64) -> Option<&mut FrameTime> {
        if from < self.span.start || to >= self.span.end {
            return None;
        }
        let (frame, slot) = (self.frame, &mut self.slots[region as usize % SLOTS]);
        if (slot.frame, slot.region) != (frame, region) {
            settle(slot, self.times);
            *slot = FrameTime {
                frame,
                region,
                ..FrameTime::default()
            };
        }
        Some(slot)
    }

    /// Makes the frame or the gap that holds `time` the current one, and returns a general split.
    #[cold]
    fn move_to(&mut self, time: i64) -> impl Visitor {
        let index = self.frames.partition_point(|frame| frame.end <= time);
        (self.frame, self.span) = match self.frames.get(index) {
            Some(frame) if frame.start <= time => (index as u32, frame.start..frame.end),
            next => {
                let start = self.frames[..index].last().map_or(i64::MIN, |it| it.end);
                (NO_FRAME, start..next.map_or(i64::MAX, |it| it.start))
            }
        };
        FrameSplit::new(self.frames, |piece| self.times.add(piece))
    }
}

#[cold]
fn settle(slot: &FrameTime, times: &mut FrameTimes) {
    if slot.frame != NO_FRAME {
        times.add(*slot);
    }
}

impl Visitor for FrameSums<'_> {
    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        match self.slot(call.region.0, from, to) {
            Some(slot) => slot.exclusive_ns = slot.exclusive_ns.wrapping_add(to - from),
            None => self.move_to(to).ran(call, from, to),
        }
    }

    #[inline(always)]
    fn closed(&mut self, closed: &Closed, outer: &[Open]) {
        let (call, total) = (closed.call, self.total(closed, outer));
        match self.slot(call.region, call.start, call.end) {
            Some(slot) => {
                slot.calls += 1;
                slot.inclusive_ns = slot.inclusive_ns.saturating_add(total);
            }
            None => self.move_to(call.end).closed(closed, outer),
        }
    }

    #[inline(always)]
    fn ran_and_closed(&mut self, open: &Open, closed: &Closed, outer: &[Open]) {
        let (call, total) = (closed.call, self.total(closed, outer));
        match self.slot(call.region, call.start, call.end) {
            Some(slot) => {
                slot.calls += 1;
                slot.inclusive_ns = slot.inclusive_ns.saturating_add(total);
                slot.exclusive_ns = slot.exclusive_ns.wrapping_add(call.end - call.start);
            }
            None => self.move_to(call.end).ran_and_closed(open, closed, outer),
        }
    }
}

impl Summing for FrameSums<'_> {
    fn horizon(&self, now: i64) -> i64 {
        match self.span.contains(&now) {
            true => self.span.end,
            false => now,
        }
    }

    fn count_more(&mut self, leaf: Call, more: u32) {
        if let Some(slot) = self.slot(leaf.region, leaf.start, leaf.end) {
            slot.calls += u64::from(more);
        }
    }
}

impl Drop for FrameSums<'_> {
    fn drop(&mut self) {
        self.slots.iter().for_each(|slot| settle(slot, self.times));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::ids::RegionId;
    use crate::tree::Nesting;

    fn sorted(times: &FrameTimes) -> Vec<FrameTime> {
        let mut times = Vec::from_iter(times.iter().copied());
        times.sort_by_key(|time| (time.frame, time.region));
        times
    }

    /// Two of the regions share a slot.
    fn replay(events: &[(usize, bool, i64)], visitor: &mut impl Visitor) {
        let (mut nesting, mut now) = (Nesting::default(), 0);
        for &(region, is_enter, delay) in events {
            let region = [0, 1, 1 + SLOTS as u32][region];
            now += delay;
            match is_enter {
                true => nesting.enter(RegionId(region), now, visitor),
                false => nesting.exit(RegionId(region), now, visitor),
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_sums_are_those_of_the_general_split_with_gaps_and_empty_frames(
            events in prop::collection::vec((0..3usize, any::<bool>(), 1..4i64), 0..100),
            gaps_and_lengths in prop::collection::vec((0..8i64, 0..20i64), 0..12),
        ) {
            let mut end = 0;
            let frames = Vec::from_iter(gaps_and_lengths.iter().map(|(gap, length)| {
                end += gap + length;
                Frame { step: 0, start: end - length, end }
            }));
            let (mut expected, mut summed) = (FrameTimes::default(), FrameTimes::default());
            replay(&events, &mut FrameSplit::new(&frames, |piece| expected.add(piece)));
            replay(&events, &mut FrameSums::new(&frames, &mut summed));
            prop_assert_eq!(sorted(&summed), sorted(&expected));
        }
    }
}
