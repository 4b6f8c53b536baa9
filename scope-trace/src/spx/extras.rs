//! All that is known about a rank beyond what its `.spt` file can hold.

use std::collections::BTreeMap;

use crate::model::{Code, Ended, Frames, Module, RegionInfo, Sampling, ThreadInfo, Usage};
use crate::names::RankSymbols;
use crate::side::{FoldedCounts, Totals};
use crate::tree::{FrameTime, Node};
use crate::wire::wire_struct;

/// The contents of an `.spx` file, but for its records, which are streamed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extras {
    /// Tells this process's recording from any other.
    pub recording_id: u64,
    /// The table behind every region index here. It may name regions that have no calls.
    pub regions: Vec<RegionInfo>,
    /// The table behind every thread index here.
    pub threads: Vec<ThreadInfo>,
    /// Cuts the calls of the `.spt` file, in file order, into one run per region and thread.
    pub slices: Vec<Slice>,
    /// `host`, `command`, `directory`, `pid`, `scope_version`, and what other crates added.
    pub metadata: BTreeMap<String, String>,
    /// When the session started.
    pub wall_anchor: Option<WallAnchor>,
    /// Measurements of this host's clock against rank 0's, in order of time.
    pub clock_offsets: Vec<ClockOffset>,
    /// Calls that were made but could not be recorded.
    pub dropped: u64,
    /// How it came to be saved. Version 1 does not say.
    pub ended: Option<Ended>,
    /// The time steps.
    pub frames: Frames,
    /// What its side data adds up to.
    pub totals: Totals,
    /// In summary mode, stands in for the calls: the `.spt` file then has none.
    pub summary: Option<Summary>,
    /// In summary mode, what the counters counted in each node of its trees.
    pub counts: Vec<FoldedCounts>,
    /// What the process had of its machine, where the system tells.
    pub usage: Option<Usage>,
    /// The table behind every module index here.
    pub modules: Vec<Module>,
    /// The regions and places that are known by an address.
    pub code: Code,
    /// The names of its addresses. Only the image in an HDF5 profile has any.
    pub symbols: RankSymbols,
    /// Its stacks, if it was sampled.
    pub sampling: Option<Sampling>,
    /// The tags and contents of the sections that a later version wrote, to be passed on.
    pub unknown: Vec<([u8; 4], Vec<u8>)>,
}

/// Consecutive calls of one region that one thread made, in start order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Index into [`Extras::regions`].
    pub region: u32,
    /// Index into [`Extras::threads`].
    pub thread: u32,
    /// How many calls.
    pub calls: u64,
}
wire_struct!(Slice: region, thread, calls);

/// One moment on both the monotonic clock and the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WallAnchor {
    /// On the clock of the trace.
    pub monotonic_ns: i64,
    /// Since 1970.
    pub unix_ns: i64,
}
wire_struct!(WallAnchor: monotonic_ns, unix_ns);

/// At `local_ns` on this rank's clock, rank 0's read `local_ns + offset_ns`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClockOffset {
    /// When it was measured.
    pub local_ns: i64,
    /// What to add to this rank's times.
    pub offset_ns: i64,
    /// How far off that can be, either way.
    pub uncertainty_ns: i64,
}
wire_struct!(ClockOffset: local_ns, offset_ns, uncertainty_ns);

/// What is left of the calls after folding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The call tree of each of [`Extras::threads`], parents before children. A node without
    /// calls holds the children of a call that is still open.
    pub trees: Vec<Vec<Node>>,
    /// Summed over threads, ordered by frame and then region.
    pub frame_times: Vec<FrameTime>,
}
wire_struct!(Summary: trees, frame_times);

impl Extras {
    /// Checks that every index points into its table, so that readers can rely on them.
    pub(super) fn validate(&mut self) -> Result<(), &'static str> {
        let check = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let is_region = |region: u32| (region as usize) < self.regions.len();
        let mut are_regions = true;
        self.totals
            .for_each_region(|region| are_regions &= is_region(*region));
        let is_frame = |frame: u32| (frame as usize) < self.frames.list.len();
        let Frames {
            list,
            names,
            values,
        } = &self.frames;

        let is_slice =
            |slice: &Slice| is_region(slice.region) && (slice.thread as usize) < self.threads.len();
        check(
            self.slices.iter().all(is_slice),
            "calls of an unknown region or thread",
        )?;
        check(
            self.code.regions().all(is_region),
            "code of an unknown region",
        )?;
        check(are_regions, "side data of an unknown region")?;
        check(
            list.iter().flat_map(|f| [f.start, f.end]).is_sorted(),
            "frames out of order",
        )?;
        check(
            values.is_sorted_by_key(|value| value.frame)
                && values
                    .iter()
                    .all(|v| is_frame(v.frame) && (v.name as usize) < names.len()),
            "a value of an unknown frame or name",
        )?;

        check(self.has_sound_stacks(), "a broken table of stacks")?;

        let trees = self.summary.as_ref().map_or(&[][..], |it| &it.trees);
        let has_node = |it: &FoldedCounts| {
            (trees.get(it.thread as usize)).is_some_and(|tree| (it.node as usize) < tree.len())
        };
        check(
            self.counts.iter().all(has_node),
            "counts of an unknown call path",
        )?;

        let Some(Summary { trees, frame_times }) = &self.summary else {
            return Ok(());
        };
        let is_node = |(index, node): (usize, &Node)| {
            is_region(node.region) && node.parent.is_none_or(|parent| (parent as usize) < index)
        };
        check(
            trees.len() == self.threads.len()
                && trees
                    .iter()
                    .all(|nodes| nodes.iter().enumerate().all(is_node)),
            "a broken call tree",
        )?;
        check(
            frame_times
                .iter()
                .all(|time| is_frame(time.frame) && is_region(time.region)),
            "a time of an unknown frame or region",
        )
    }

    fn has_sound_stacks(&self) -> bool {
        let Some(Sampling {
            frames,
            folded,
            period_ns,
            ..
        }) = &self.sampling
        else {
            return true;
        };
        let is_below = |index: Option<u32>, end| index.is_none_or(|index| (index as usize) < end);
        let trees = self.summary.as_ref().map_or(&[][..], |it| &it.trees);
        *period_ns > 0
            && frames.iter().enumerate().all(|(index, frame)| {
                is_below(frame.caller, index) && is_below(frame.module, self.modules.len())
            })
            && folded.iter().all(|it| {
                let tree = trees.get(it.thread as usize);
                is_below(Some(it.stack), frames.len())
                    && tree.is_some_and(|tree| is_below(it.node, tree.len()))
            })
    }
}
