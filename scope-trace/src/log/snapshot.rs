//! A recording at one moment, while its threads go on.

use std::io;
use std::sync::atomic::Ordering::Relaxed;

use super::ending::Ending;
use super::events::Events;
use super::logbook::Logbook;
use super::thread_calls::{self, ThreadCalls};
use crate::model::{FoldedSamples, RegionInfo, Sampling, mark_throttled};
use crate::os::can_allocate;
use crate::side::{FoldedCounts, OpenCall, Side, Totals};
use crate::spx::{Extras, Summary};
use crate::tree::{CallTree, FrameTime, settled};

/// The calls and frames that had ended when it was taken. It shares the log's chunks.
#[derive(Debug)]
pub struct Snapshot {
    /// The rank that it is saved under.
    pub rank: u32,
    /// All but the calls. Its `slices` are only filled in when it is saved.
    pub extras: Extras,
    /// Whether a summary ran out of memory for its times by frame. Its totals are still exact.
    pub lacks_frame_times: bool,
    /// Whether memory ran out for the totals of some side data.
    pub lacks_side_totals: bool,
    /// One for each of `extras.threads`.
    pub(super) threads: Vec<ThreadCalls>,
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
        let (mut logs, mut lost_samples) = (Vec::new(), 0);
        let (mut frame_times, mut has_gaps) = (Vec::new(), false);
        let mut lacks_side_totals = false;
        for log in book.each_log() {
            let calls = book.digest(&log, |digest, shelf| {
                extras.totals.add(&digest.side.totals);
                lacks_side_totals |= digest.side.has_gaps;
                has_gaps |= digest.frame_times.has_gaps();
                lost_samples += digest.samples.lost;
                let times = || digest.frame_times.iter();
                frame_times.try_reserve_exact(times().count()).ok()?;
                frame_times.extend(times());
                ThreadCalls::new(&log.thread, digest, (!is_summary).then_some(shelf), ending)
            })?;
            logs.try_reserve(1)?;
            logs.push(calls.ok_or(io::ErrorKind::OutOfMemory)?);
        }
        let mut threads = thread_calls::join(logs);
        for open in threads.iter().flat_map(|thread| &thread.open) {
            open.encode(|record| extras.totals.count(record));
        }
        for awaited in threads.iter().flat_map(|thread| &thread.awaited) {
            awaited.encode(|record| extras.totals.count(record));
        }
        extras.threads = threads.iter().map(|thread| thread.info.clone()).collect();

        // These too come after the logs, so that they have every stack that a sample names.
        book.ledger.read().stacks.copy_to(&mut extras)?;
        if let Some(Sampling { folded, lost, .. }) = &mut extras.sampling {
            *lost += lost_samples;
            for (thread, calls) in (0..).zip(&mut threads) {
                folded.try_reserve(calls.samples.len())?;
                folded.extend(
                    calls
                        .samples
                        .drain(..)
                        .map(|it| FoldedSamples { thread, ..it }),
                );
            }
        }
        for (thread, calls) in (0..).zip(&mut threads) {
            extras.counts.try_reserve(calls.counts.len())?;
            let counts = calls.counts.drain(..);
            (extras.counts).extend(counts.map(|it| FoldedCounts { thread, ..it }));
        }
        if extras.sampling.is_none() {
            let (ledger, mut unsampled) = (book.ledger.read(), Totals::default());
            (unsampled.thread_times).try_reserve(ledger.accounts.threads.len())?;
            (unsampled.thread_times).extend(ledger.accounts.threads.values());
            extras.totals.add(&unsampled);
        }
        extras.regions = regions();
        mark_throttled(&mut extras.regions, &extras.code.throttled);
        extras.summary = is_summary.then(|| Summary {
            trees: threads
                .iter_mut()
                .map(|it| std::mem::take(&mut it.summary))
                .collect(),
            frame_times: settled(frame_times, extras.frames.list.len()),
        });
        Ok(Self {
            rank,
            extras,
            lacks_frame_times: has_gaps,
            lacks_side_totals,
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
            events.frame_times(frames, &mut sink)?;
        }
        Ok(())
    }
}

/// The frames come before the calls, so that every frame in a snapshot has all of its calls.
fn facts(book: &Logbook) -> Option<Extras> {
    let ledger = book.ledger.read();
    let frames = ledger.ended_frames(0)?;
    can_allocate(1 << 20).then(|| Extras {
        recording_id: book.id,
        metadata: ledger.metadata.clone(),
        wall_anchor: ledger.wall_anchor,
        usage: ledger.accounts.usage.clone(),
        clock_offsets: ledger.clock_offsets.clone(),
        dropped: book.dropped.load(Relaxed),
        frames,
        ..Extras::default()
    })
}
