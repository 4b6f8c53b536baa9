//! One rank's part of the export and the table: in a snapshot, or packed to travel or to wait.

use std::borrow::Cow;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declared::Declared;
use super::rank::RunningSums;
use super::{Coverage, RankBuilder, RankSteps, Spool, Steps, clean_path, room};
use crate::log::{Excerpt, Snapshot};
use crate::model::{Frame, Frames, ValueKind};
use crate::tree::{CallTree, FrameTime, outermost};
use crate::wire::Wire;

/// All that the export and the table need of one rank.
#[derive(Debug)]
pub struct Part<'a> {
    /// The rank.
    pub rank: u32,
    /// The seconds for which the session has run.
    pub elapsed: f64,
    /// Whether several threads made calls, whose times are added up.
    pub is_threaded: bool,
    /// The frames that have ended.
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
    Recent(&'a Excerpt),
    /// One after another. They are most of a part, so they are decoded only as they are used.
    Packed(&'a [u8]),
}

impl<'a> Part<'a> {
    /// The part of a session that has lasted until `end`, or else until its last call or frame.
    pub fn new(snapshot: &'a Snapshot, end: Option<i64>) -> Self {
        let extras = &snapshot.extras;
        let ends = extras.threads.iter().map(|thread| thread.end);
        let last = ends.chain(extras.frames.list.last().map(|frame| frame.end));
        let start = extras.wall_anchor.map_or(0, |anchor| anchor.monotonic_ns);
        let end = end.or(last.max()).unwrap_or(start);
        let busy = snapshot
            .trees()
            .filter(|tree| tree.nodes().iter().any(|it| it.stats.calls > 0));
        Self {
            rank: snapshot.rank,
            elapsed: end.saturating_sub(start) as f64 / 1e9,
            is_threaded: busy.count() > 1,
            frames: Cow::Borrowed(&extras.frames),
            declared: Declared::from_metadata(&extras.metadata),
            regions: extras
                .regions
                .iter()
                .map(|it| it.title().into_owned())
                .collect(),
            totals: snapshot.trees().flat_map(totals).collect(),
            times: Times::Unread(snapshot),
        }
    }

    /// The part of a session that is under way, with only its latest frames. It is for
    /// [`join`] alone, and so has no rank's facts.
    pub(super) fn recent(
        rank: u32,
        excerpt: &'a Excerpt,
        trees: &[CallTree],
        declared: Declared,
        regions: Vec<String>,
    ) -> Self {
        Self {
            rank,
            elapsed: 0.0,
            is_threaded: false,
            frames: Cow::Borrowed(&excerpt.frames),
            declared,
            regions,
            totals: trees.iter().flat_map(totals).collect(),
            times: Times::Recent(excerpt),
        }
    }

    /// Bytes for [`unpack`](Self::unpack). They are never empty.
    pub fn pack(&self) -> io::Result<Vec<u8>> {
        let Frames { list, values, .. } = &*self.frames;
        let lists =
            size_of_val(&list[..]) + size_of_val(&values[..]) + size_of_val(&self.totals[..]);
        let declared = self.declared.to_json();
        let mut bytes = Vec::new();
        room::grow(
            &mut bytes,
            1024 + lists + declared.len() + self.room_for_names(),
        )?;
        // The length of all but the times goes here.
        0_u64.put(&mut bytes);
        self.rank.put(&mut bytes);
        self.elapsed.put(&mut bytes);
        self.is_threaded.put(&mut bytes);
        self.frames.put(&mut bytes);
        declared.put(&mut bytes);
        self.regions.put(&mut bytes);
        self.totals.put(&mut bytes);
        let length = bytes.len() as u64 - 8;
        bytes[..8].copy_from_slice(&length.to_le_bytes());

        room::require(self.room_for_names())?;
        let (mut sums, mut outcome) = (RunningSums::default(), Ok(()));
        let mut put = |sum: FrameTime| {
            if outcome.is_ok() {
                outcome = room::grow(&mut bytes, size_of_val(&sum)).map(|()| sum.put(&mut bytes));
            }
        };
        self.for_each_time(|piece| sums.add(piece).into_iter().for_each(&mut put))?;
        sums.rest().for_each(put);
        outcome.map(|()| bytes)
    }

    /// Reads what [`pack`](Self::pack) made.
    pub fn unpack(mut bytes: &'a [u8]) -> io::Result<Self> {
        let unreadable = || io::Error::other("a rank sent unreadable frames");
        let length = u64::take(&mut bytes).and_then(|length| length.try_into().ok());
        let halves = length.and_then(|length| bytes.split_at_checked(length));
        let (mut head, times) = halves.ok_or_else(unreadable)?;
        room::require(4 * head.len())?;
        let take = |head: &mut &[u8]| {
            Some(Self {
                rank: Wire::take(head)?,
                elapsed: Wire::take(head)?,
                is_threaded: Wire::take(head)?,
                frames: Cow::Owned(Wire::take(head)?),
                declared: Declared::from_json(&String::take(head)?),
                regions: Wire::take(head)?,
                totals: Wire::take(head)?,
                times: Times::Packed(times),
            })
        };
        take(&mut head).ok_or_else(unreadable)
    }

    fn for_each_time(&self, sink: impl FnMut(FrameTime)) -> io::Result<()> {
        match &self.times {
            Times::Unread(snapshot) => snapshot.frame_times(sink)?,
            Times::Recent(excerpt) => excerpt.frame_times(sink)?,
            &Times::Packed(mut bytes) => {
                std::iter::from_fn(|| Wire::take(&mut bytes)).for_each(sink);
            }
        }
        Ok(())
    }

    /// The totals, less those of paths that were assigned a time. In which frames the assigned
    /// times replace a region's cannot be told from its total, so they replace all of it.
    fn unassigned_totals(&self) -> impl Iterator<Item = FrameTime> {
        let Frames { names, values, .. } = &*self.frames;
        let mut assigned = FxHashSet::default();
        for value in values.iter().filter(|it| it.kind == ValueKind::AssignTime) {
            assigned.insert(value.name as usize);
        }
        let paths = FxHashSet::from_iter(assigned.iter().map(|&name| clean_path(&names[name])));
        let is_assigned =
            move |region: u32| paths.contains(&clean_path(&self.regions[region as usize]));
        self.totals
            .iter()
            .copied()
            .filter(move |total| !is_assigned(total.region))
    }

    fn room_for_names(&self) -> usize {
        let names = self.regions.iter().chain(&self.frames.names);
        room::for_names(names.map(String::as_str).chain(self.declared.catalog()))
    }

    fn build(&self, spool: &Spool, coverage: Coverage) -> io::Result<(RankSteps, Declared)> {
        room::require(self.room_for_names())?;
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
            Coverage::WholeSession => self.unassigned_totals().for_each(|time| builder.add(time)),
        }
        let steps = builder.finish(|region| &self.regions[region as usize]);
        Ok((steps, declared))
    }
}

/// Each region's calls on one thread, as if they had been made in the first frame.
fn totals(tree: &CallTree) -> impl Iterator<Item = FrameTime> {
    let mut totals = FxHashMap::<u32, FrameTime>::default();
    let nodes = tree.nodes().iter().zip(outermost(tree.nodes()));
    for (node, counts) in nodes.filter(|(node, _)| node.stats.calls > 0) {
        let time = FrameTime {
            frame: 0,
            region: node.region,
            calls: node.stats.calls,
            inclusive_ns: if counts { node.stats.total_ns } else { 0 },
            exclusive_ns: node.stats.exclusive_ns,
        };
        let sum = totals.entry(node.region).and_modify(|sum| sum.add(&time));
        sum.or_insert(time);
    }
    totals.into_values()
}

/// Puts the ranks' parts together.
pub fn join(parts: &[Part], coverage: Coverage) -> io::Result<Steps> {
    let spool = Spool::default();
    let ranks = parts.iter().map(|part| part.build(&spool, coverage));
    let ranks = ranks.collect::<io::Result<_>>()?;
    room::require(parts.iter().map(Part::room_for_names).max().unwrap_or(0))?;
    Ok(Steps::new(spool, ranks))
}
