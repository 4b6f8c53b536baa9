//! How a rank's times are read through a window. `run/window.rs` decides what the window is.
//!
//! A *true* time is one on the run's clock. A *shown* time is where that is on the window's
//! [`Axis`]. Calls and frames are handed out in shown times.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::side::Record;
use scope_trace::{Frame, Frames};

use super::periods::{Axis, Periods};

/// One rank's part of a window.
#[derive(Debug)]
pub(crate) struct Clip {
    /// True times.
    pub periods: Periods,
    /// The same for all ranks, so that their times stay comparable.
    pub axis: Arc<Axis>,
    /// The true span of all the rank's calls.
    pub lifetime: Range<i64>,
    /// Whether a step that the window cuts is kept. Otherwise it would pass for a fast one.
    pub cuts_steps: bool,
    pub threads: Vec<ThreadClip>,
}

#[derive(Debug, Default)]
pub(crate) struct ThreadClip {
    /// If the window is made of this thread's calls, those: it keeps only what is inside them.
    pub own: Option<Periods>,
    /// The true start and the region of each call that is cut at its start, if there are messages.
    pub begun_before: BTreeSet<(i64, RegionId)>,
    /// The true time of its last call or sample.
    pub true_end: i64,
}

impl Clip {
    /// The true times of the part of a call that the window has.
    pub(crate) fn cut(&self, thread: ThreadId, start: i64, end: i64) -> Option<(i64, i64)> {
        match &self.threads[thread.index()].own {
            Some(own) => own.hold(start, end).then_some((start, end)),
            None => self.periods.cut(start, end),
        }
    }

    /// As [`cut`](Self::cut), in shown times.
    pub(crate) fn call(&self, thread: ThreadId, start: i64, end: i64) -> Option<(i64, i64)> {
        let (start, end) = self.cut(thread, start, end)?;
        Some((self.axis.at(start), self.axis.at(end)))
    }

    /// Whether what a thread began at this true time began in the window.
    pub(crate) fn has(&self, thread: ThreadId, time: i64) -> bool {
        self.cut(thread, time, time.saturating_add(1)).is_some()
    }

    /// Whether a thread's side record is in the window. One that follows the rank's last call, as
    /// the end of a future can, goes with that call.
    pub(crate) fn has_record(&self, thread: ThreadId, record: &Record) -> bool {
        self.has_moment(thread, record.time)
    }

    /// As [`has`](Self::has), but the rank's last moment belongs to the time before it.
    pub(super) fn has_moment(&self, thread: ThreadId, time: i64) -> bool {
        self.has(thread, time.min(self.lifetime.end.saturating_sub(1)))
    }

    /// How much of some true times a thread has in the window, and where the last of that ends.
    pub(crate) fn overlap(&self, thread: ThreadId, times: Range<i64>) -> Option<(i64, i64)> {
        let own = self.threads[thread.index()].own.as_ref();
        own.unwrap_or(&self.periods).overlap(times)
    }

    /// Whether a call that ends at this shown time may have been cut there.
    pub(crate) fn may_cut_at(&self, shown: i64) -> bool {
        self.periods.end_at(|end| self.axis.at(end).cmp(&shown))
    }

    /// The stretches that the rank spent in the window, in shown times.
    pub(crate) fn shown_periods(&self) -> impl Iterator<Item = Range<i64>> {
        let shown = |time: i64| {
            self.axis
                .at(time.max(self.lifetime.start).min(self.lifetime.end))
        };
        self.periods
            .iter()
            .map(move |period| shown(period.start)..shown(period.end))
    }

    pub(crate) fn frames(&self, mut frames: Frames) -> Frames {
        let mut kept = Vec::new();
        let places = frames.list.iter().map(|&Frame { step, start, end }| {
            let is_wanted = self.cuts_steps || self.periods.hold(start, end);
            let (start, end) = self.periods.cut(start, end).filter(|_| is_wanted)?;
            let [start, end] = [start, end].map(|time| self.axis.at(time));
            kept.push(Frame { step, start, end });
            Some(kept.len() as u32 - 1)
        });
        let places = Vec::from_iter(places);
        frames.values.retain_mut(|value| {
            places[value.frame as usize]
                .map(|place| value.frame = place)
                .is_some()
        });
        Frames {
            list: kept,
            ..frames
        }
    }
}
