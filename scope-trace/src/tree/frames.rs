//! Divides the time of calls among frames.
//!
//! A frame gets the part of each call that lies within it, whichever thread made the call.

use std::collections::TryReserveError;

use super::nest::{Closed, Open, Visitor};
use super::recursion::is_outermost;
use crate::ids::RegionId;
use crate::model::Frame;
use crate::wire::wire_struct;

/// Time that one region spent in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameTime {
    /// Index of the frame.
    pub frame: u32,
    /// Index of the region.
    pub region: u32,
    /// A call counts once, in the first frame that it touches.
    pub calls: u64,
    /// With nested calls. Recursion counts once.
    pub inclusive_ns: i64,
    /// Without them.
    pub exclusive_ns: i64,
}
wire_struct!(FrameTime: frame, region, calls, inclusive_ns, exclusive_ns);

impl FrameTime {
    /// Adds the calls and times of `other`.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.inclusive_ns = self.inclusive_ns.saturating_add(other.inclusive_ns);
        self.exclusive_ns = self.exclusive_ns.saturating_add(other.exclusive_ns);
    }
}

/// A visitor that hands `sink` pieces of time to add up. A call's inclusive time comes when it
/// ends, so a long call goes back to frames that have had other pieces.
#[derive(Debug)]
pub struct FrameSplit<'a, S> {
    frames: &'a [Frame],
    /// The first frame that ended after the start of the last piece.
    hint: usize,
    sink: S,
}

impl<'a, S: FnMut(FrameTime)> FrameSplit<'a, S> {
    /// Splits over `frames`, which are in order and do not overlap.
    pub fn new(frames: &'a [Frame], sink: S) -> Self {
        Self {
            frames,
            hint: 0,
            sink,
        }
    }

    /// Each frame that `from..to` touches, with the length of the overlap.
    #[inline]
    fn overlaps(&mut self, from: i64, to: i64) -> impl Iterator<Item = (u32, i64)> + use<'a, S> {
        let frames = self.frames;
        let is_too_early = frames.get(self.hint).is_some_and(|frame| frame.end <= from);
        let is_too_late = self.hint > 0 && frames[self.hint - 1].end > from;
        if is_too_early || is_too_late {
            self.hint = frames.partition_point(|frame| frame.end <= from);
        }
        (self.hint as u32..)
            .zip(&frames[self.hint..])
            .take_while(move |(_, frame)| frame.start < to || frame.start <= from)
            .map(move |(index, f)| (index, to.min(f.end).saturating_sub(from.max(f.start))))
    }
}

impl<S: FnMut(FrameTime)> Visitor for FrameSplit<'_, S> {
    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        for (frame, exclusive_ns) in self.overlaps(from, to) {
            let region = call.region;
            (self.sink)(FrameTime {
                frame,
                region: region.0,
                calls: 0,
                inclusive_ns: 0,
                exclusive_ns,
            });
        }
    }

    #[inline]
    fn closed(&mut self, &Closed { call, .. }: &Closed, outer: &[Open]) {
        let (region, mut calls) = (call.region, 1);
        let counts = is_outermost(RegionId(region), outer);
        for (frame, overlap) in self.overlaps(call.start, call.end) {
            (self.sink)(FrameTime {
                frame,
                region,
                calls,
                inclusive_ns: if counts { overlap } else { 0 },
                exclusive_ns: 0,
            });
            calls = 0;
        }
    }
}

/// Adds up pieces in memory, keeping one entry for each frame in which a region ran.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    by_region: rustc_hash::FxHashMap<u32, Vec<FrameTime>>,
    calls: u64,
    has_gaps: bool,
}

impl FrameTimes {
    /// Adds a piece, if there is memory for it: a summary does this while the program runs.
    #[inline]
    pub fn add(&mut self, piece: FrameTime) {
        self.has_gaps |= self.try_add(piece).is_err();
    }

    /// Whether a piece was left out for lack of memory.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    #[inline]
    fn try_add(&mut self, piece: FrameTime) -> Result<(), TryReserveError> {
        self.by_region.try_reserve(1)?;
        let times = self.by_region.entry(piece.region).or_default();
        times.try_reserve(1)?;
        match times.last_mut() {
            Some(last) if last.frame == piece.frame => last.add(&piece),
            Some(last) if last.frame > piece.frame => {
                match times.binary_search_by_key(&piece.frame, |time| time.frame) {
                    Ok(index) => times[index].add(&piece),
                    Err(index) => times.insert(index, piece),
                }
            }
            _ => times.push(piece),
        }
        self.calls = self.calls.wrapping_add(piece.calls);
        Ok(())
    }

    /// The calls in all frames.
    pub(crate) fn calls(&self) -> u64 {
        self.calls
    }

    /// The sums of the frames from `first` on.
    pub(crate) fn since(&self, first: u32) -> impl Iterator<Item = &FrameTime> {
        let regions = self.by_region.values();
        regions.flat_map(move |times| &times[times.partition_point(|it| it.frame < first)..])
    }

    /// The sums, in no particular order of regions.
    pub fn iter(&self) -> impl Iterator<Item = &FrameTime> {
        self.by_region.values().flatten()
    }
}

/// Sums the threads' times, in place. Leaves out the open frame, and the exclusive time that open
/// calls have gathered so far.
pub(crate) fn settled(mut times: Vec<FrameTime>, frames: usize) -> Vec<FrameTime> {
    let key = |time: &FrameTime| (time.frame, time.region);
    times.sort_unstable_by_key(key);
    times.dedup_by(|time, sum| {
        let is_same = key(time) == key(sum);
        if is_same {
            sum.add(time);
        }
        is_same
    });
    times.retain_mut(|time| {
        time.exclusive_ns = time.exclusive_ns.min(time.inclusive_ns);
        (time.frame as usize) < frames && (time.inclusive_ns > 0 || time.calls > 0)
    });
    times
}
