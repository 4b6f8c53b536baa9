//! A recording at one moment, while its threads go on.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::digest::Events;
use super::ending::{self, Ending};
use super::logbook::Logbook;
use crate::model::{RegionInfo, ThreadInfo};
use crate::os::can_allocate;
use crate::side::{OpenCall, Side};
use crate::spx::{Extras, Summary};
use crate::tree::{CallTree, FrameSplit, FrameTime, Nesting, Stats};

/// The calls and frames that had ended when it was taken. It shares the log's chunks.
#[derive(Debug)]
pub struct Snapshot {
    /// The rank that it is saved under.
    pub rank: u32,
    /// All but the calls. Its `slices` are only filled in when it is saved.
    pub extras: Extras,
    /// Whether a summary ran out of memory for its times by frame. Its totals are still exact.
    pub lacks_frame_times: bool,
    /// One for each of `extras.threads`.
    pub(super) threads: Vec<ThreadCalls>,
}

#[derive(Debug)]
pub(super) struct ThreadCalls {
    pub(super) tree: CallTree,
    /// Nothing in summary mode.
    pub(super) events: Option<Events>,
    pub(super) has_records: bool,
    pub(super) open: Vec<OpenCall>,
}

impl Snapshot {
    /// `regions` is asked for last, so that it names every region that was met. One that is to be
    /// saved has an `ending`, and with it the calls that are open.
    pub fn take(
        book: &Logbook,
        rank: u32,
        ending: Option<Ending>,
        regions: impl FnOnce() -> Vec<RegionInfo>,
    ) -> io::Result<Self> {
        let mut extras = facts(book).ok_or(io::ErrorKind::OutOfMemory)?;
        let is_summary = book.is_summary();
        extras.ended = ending.map(|ending| ending.how);
        let (mut threads, mut trees) = (Vec::new(), Vec::new());
        let (mut frame_times, mut has_gaps) = (Vec::new(), false);
        for log in book.each_log() {
            let calls = book.digest(&log, |digest, shelf| {
                extras.totals.add(&digest.side.totals);
                has_gaps |= digest.frame_times.has_gaps();
                let times = || digest.frame_times.iter();
                frame_times.try_reserve_exact(times().count()).ok()?;
                frame_times.extend(times());
                let open = ending.map_or(Vec::new(), |it| ending::open_calls(digest, it));
                let summary = is_summary.then(|| ending::summary_tree(digest, &open));
                let calls = ThreadCalls {
                    tree: digest.nesting.tree().pruned(),
                    events: (!is_summary).then(|| digest.events(shelf)),
                    has_records: digest.side.records > 0,
                    open,
                };
                Some((calls, summary))
            })?;
            let (calls, summary) = calls.ok_or(io::ErrorKind::OutOfMemory)?;
            for open in &calls.open {
                open.encode(|record| extras.totals.count(record));
            }
            let mut all = Stats::default();
            calls
                .tree
                .nodes()
                .iter()
                .for_each(|node| all.add(&node.stats));
            if all.calls > 0 || calls.has_records || !calls.open.is_empty() {
                let (start, end) = (all.first_start, all.last_end);
                extras.threads.push(ThreadInfo {
                    start,
                    end,
                    ..log.thread.clone()
                });
                threads.push(calls);
                trees.extend(summary);
            }
        }
        extras.regions = regions();
        extras.summary = is_summary.then(|| Summary {
            trees,
            frame_times: settled(frame_times, extras.frames.list.len()),
        });
        Ok(Self {
            rank,
            extras,
            lacks_frame_times: has_gaps,
            threads,
        })
    }

    /// The call tree of each of `extras.threads`.
    pub fn trees(&self) -> impl Iterator<Item = &CallTree> {
        self.threads.iter().map(|thread| &thread.tree)
    }

    /// The open calls of each of `extras.threads`, outermost first.
    pub fn open_calls(&self) -> impl Iterator<Item = &[OpenCall]> {
        self.threads.iter().map(|thread| &thread.open[..])
    }

    /// The events of each of `extras.threads`, unless it is a summary.
    pub fn events(&self) -> impl Iterator<Item = &Events> {
        self.threads.iter().flat_map(|thread| &thread.events)
    }

    /// How many calls it has.
    pub fn calls(&self) -> u64 {
        self.trees()
            .flat_map(CallTree::nodes)
            .map(|node| node.stats.calls)
            .sum()
    }

    /// Hands `sink` the pieces of time that add up to each region's in each frame.
    pub fn frame_times(&self, mut sink: impl FnMut(FrameTime)) -> io::Result<()> {
        if let Some(summary) = &self.extras.summary {
            summary.frame_times.iter().copied().for_each(&mut sink);
        }
        let frames = &self.extras.frames.list;
        for events in self.events().filter(|_| !frames.is_empty()) {
            let (mut nesting, mut split) = (Nesting::default(), FrameSplit::new(frames, &mut sink));
            events.completed(|event| _ = event.nest(&mut nesting, &mut split))?;
        }
        Ok(())
    }
}

/// The frames come before the calls, so that every frame in a snapshot has all of its calls.
fn facts(book: &Logbook) -> Option<Extras> {
    let ledger = book.ledger.read();
    let frames = ledger.ended_frames()?;
    can_allocate(1 << 20).then(|| Extras {
        recording_id: book.id,
        metadata: ledger.metadata.clone(),
        wall_anchor: ledger.wall_anchor,
        clock_offsets: ledger.clock_offsets.clone(),
        dropped: book.dropped.load(Relaxed),
        frames,
        ..Extras::default()
    })
}

/// Sums the threads' times, in place. Leaves out the open frame, and the exclusive time that open
/// calls have gathered so far.
fn settled(mut times: Vec<FrameTime>, frames: usize) -> Vec<FrameTime> {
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
