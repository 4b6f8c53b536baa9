//! The latest frames of a recording that is under way. Unlike a snapshot, it costs no more as the
//! run gets longer.

use std::collections::BTreeMap;
use std::io;

use super::digest::Digest;
use super::events::{Events, Origin};
use super::logbook::Logbook;
use crate::model::{Frame, Frames};
use crate::tree::{FrameTime, settled};

/// Where the logs stood before some frame began. The default is the beginning of all.
#[derive(Debug, Default)]
pub(crate) struct Bookmark {
    /// The index of that frame.
    pub(crate) frame: usize,
    /// By index, the logs that could still grow.
    origins: BTreeMap<usize, Origin>,
    /// The logs from this one on are younger.
    logs: usize,
    revivals: u64,
}

impl Bookmark {
    /// Marks the frame that will begin next.
    pub(crate) fn here(book: &Logbook) -> Self {
        let (revivals, logs, mut origins) = (book.revivals(), book.log_count(), BTreeMap::new());
        book.live_digests(
            |index, digest| _ = origins.insert(index, digest.here()),
            |_| (),
        );
        origins.split_off(&logs);
        Self {
            frame: book.ledger.read().spans().len(),
            origins,
            logs,
            revivals,
        }
    }

    pub(crate) fn is_beginning(&self) -> bool {
        self.frame == 0
    }

    /// Whether the logs that it leaves out are still as they were.
    pub(crate) fn holds(&self, book: &Logbook) -> bool {
        self.revivals == book.revivals()
    }
}

/// The frames that have ended since a bookmark, and the times of the calls in them.
#[derive(Debug)]
pub(crate) struct Excerpt {
    /// They are numbered from 0.
    pub(crate) frames: Frames,
    /// The same, after one frame that stands for all the earlier ones.
    spans: Vec<Frame>,
    /// The single calls, or in summary mode their times, numbered as `spans`.
    events: Vec<Events>,
    times: Vec<FrameTime>,
    /// Whether a summary ran out of memory for those.
    pub(crate) lacks_frame_times: bool,
}

impl Excerpt {
    pub(crate) fn take(book: &Logbook, since: &Bookmark) -> io::Result<Self> {
        let ledger = book.ledger.read();
        let frames = ledger
            .ended_frames(since.frame)
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let before = ledger.spans()[..since.frame].last();
        let mut spans = vec![Frame {
            step: 0,
            start: i64::MIN,
            end: before.map_or(i64::MIN, |frame| frame.end),
        }];
        drop(ledger);
        spans.try_reserve_exact(frames.list.len())?;
        spans.extend(&frames.list);

        let mut this = Self {
            frames,
            spans,
            events: Vec::new(),
            times: Vec::new(),
            lacks_frame_times: false,
        };
        if this.frames.list.is_empty() {
            return Ok(this);
        }
        for index in (since.origins.keys().copied()).chain(since.logs..book.log_count()) {
            book.digest(&book.log(index), |digest, shelf| {
                if book.is_summary() {
                    return this.add_times(digest, since.frame as u32);
                }
                this.events.try_reserve(1)?;
                this.events
                    .push(digest.events_from(since.origins.get(&index), shelf));
                Ok(())
            })??;
        }
        this.times = settled(std::mem::take(&mut this.times), this.spans.len());
        Ok(this)
    }

    fn add_times(&mut self, digest: &Digest, first: u32) -> io::Result<()> {
        self.lacks_frame_times |= digest.frame_times.has_gaps();
        let times = || digest.frame_times.since(first);
        self.times.try_reserve(times().count() + 1)?;
        self.times.push(FrameTime {
            calls: digest.frame_times.calls() - times().map(|it| it.calls).sum::<u64>(),
            ..FrameTime::default()
        });
        self.times.extend(times().map(|&time| FrameTime {
            frame: time.frame - first + 1,
            ..time
        }));
        Ok(())
    }

    /// Counts calls that began before its frames and have ended. While this stays the same for one
    /// bookmark, the frames before that have gained no time.
    pub(crate) fn earlier_calls(&self) -> io::Result<u64> {
        let mut calls = 0;
        if self.spans[0].end != i64::MIN {
            self.pieces(|time| calls += if time.frame == 0 { time.calls } else { 0 })?;
        }
        Ok(calls)
    }

    /// Hands `sink` the pieces of time that add up to each region's in each of its frames.
    pub(crate) fn frame_times(&self, mut sink: impl FnMut(FrameTime)) -> io::Result<()> {
        self.pieces(|time| {
            if let Some(frame) = time.frame.checked_sub(1) {
                sink(FrameTime { frame, ..time });
            }
        })
    }

    fn pieces(&self, mut sink: impl FnMut(FrameTime)) -> io::Result<()> {
        self.times.iter().copied().for_each(&mut sink);
        (self.events.iter()).try_for_each(|events| events.frame_times(&self.spans, &mut sink))
    }
}
