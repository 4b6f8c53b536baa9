//! One rank's part of the export and the table: in a snapshot, or packed to travel or to wait.

use std::borrow::Cow;
use std::io;

use super::declared::Declared;
use super::steps::{RankBuilder, RankSteps, Spool, Steps};
use super::table::Coverage;
use crate::analysis::{CallTree, FrameTime, FrameTimes};
use crate::record::Snapshot;
use crate::trace::wire::Wire;
use crate::trace::{Frame, Frames};

#[derive(Debug)]
pub(super) struct Part<'a> {
    pub rank: u32,
    /// The seconds for which the session has run.
    pub elapsed: f64,
    pub frames: Cow<'a, Frames>,
    declared: Declared,
    regions: Vec<String>,
    /// Each region's calls over the whole session, as if they had been made in the first frame.
    totals: Vec<FrameTime>,
    times: Times<'a>,
}

#[derive(Debug)]
enum Times<'a> {
    Unread(&'a Snapshot),
    Summed(Vec<FrameTime>),
}

impl<'a> Part<'a> {
    /// The part of a session that has lasted until `end`, or else until its last call or frame.
    pub fn new(snapshot: &'a Snapshot, end: Option<i64>) -> Self {
        let extras = &snapshot.extras;
        let ends = extras.threads.iter().map(|thread| thread.end);
        let last = ends.chain(extras.frames.list.last().map(|frame| frame.end));
        let start = extras.wall_anchor.map_or(0, |anchor| anchor.monotonic_ns);
        let end = end.or(last.max()).unwrap_or(start);
        let by_region = snapshot.trees().flat_map(CallTree::by_region);
        let totals = by_region.map(|(region, stats)| FrameTime {
            frame: 0,
            region,
            calls: stats.calls,
            inclusive_ns: stats.total_ns,
            exclusive_ns: stats.exclusive_ns,
        });
        Self {
            rank: snapshot.rank,
            elapsed: end.saturating_sub(start) as f64 / 1e9,
            frames: Cow::Borrowed(&extras.frames),
            declared: Declared::from_metadata(&extras.metadata),
            regions: extras.regions.iter().map(|it| it.name.clone()).collect(),
            totals: totals.collect(),
            times: Times::Unread(snapshot),
        }
    }

    /// Bytes for [`unpack`](Self::unpack). They are never empty.
    pub fn pack(&self) -> io::Result<Vec<u8>> {
        let mut sums = FrameTimes::default();
        self.for_each_time(|time| sums.add(time))?;
        let mut bytes = Vec::new();
        self.rank.put(&mut bytes);
        self.elapsed.put(&mut bytes);
        self.frames.put(&mut bytes);
        self.declared.to_json().put(&mut bytes);
        self.regions.put(&mut bytes);
        self.totals.put(&mut bytes);
        (sums.iter().count() as u64).put(&mut bytes);
        sums.iter().for_each(|time| time.put(&mut bytes));
        Ok(bytes)
    }

    pub fn unpack(mut bytes: &[u8]) -> Option<Self> {
        let bytes = &mut bytes;
        Some(Self {
            rank: Wire::take(bytes)?,
            elapsed: Wire::take(bytes)?,
            frames: Cow::Owned(Wire::take(bytes)?),
            declared: Declared::from_json(&String::take(bytes)?),
            regions: Wire::take(bytes)?,
            totals: Wire::take(bytes)?,
            times: Times::Summed(Wire::take(bytes)?),
        })
    }

    fn for_each_time(&self, sink: impl FnMut(FrameTime)) -> io::Result<()> {
        match &self.times {
            Times::Unread(snapshot) => snapshot.frame_times(sink)?,
            Times::Summed(times) => times.iter().copied().for_each(sink),
        }
        Ok(())
    }

    fn build(&self, spool: &Spool, coverage: Coverage) -> io::Result<(RankSteps, Declared)> {
        let mut declared = self.declared.clone();
        let mut frames = Cow::Borrowed(&*self.frames);
        if coverage == Coverage::WholeSession && frames.list.is_empty() {
            // A program that has no steps has no use for OpenPFC's paths either.
            declared.omits_default_paths = true;
            frames.to_mut().list.push(Frame {
                step: 0,
                start: 0,
                end: 0,
            });
        }
        let mut builder = RankBuilder::new(spool, self.rank, &frames);
        match coverage {
            Coverage::Frames => self.for_each_time(|time| builder.add(time))?,
            Coverage::WholeSession => self.totals.iter().for_each(|&time| builder.add(time)),
        }
        let steps = builder.finish(|region| &self.regions[region as usize]);
        Ok((steps, declared))
    }
}

/// Puts the ranks' parts together.
pub(super) fn join(parts: &[Part], coverage: Coverage) -> io::Result<Steps> {
    let spool = Spool::default();
    let ranks = parts.iter().map(|part| part.build(&spool, coverage));
    let ranks = ranks.collect::<io::Result<_>>()?;
    Ok(Steps::new(spool, ranks))
}
