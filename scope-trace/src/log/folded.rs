//! Counts samples by call path in summary mode, where the calls do not stay to be joined later.

use rustc_hash::FxHashMap;

use super::repeats::Summing;
use crate::ids::NodeId;
use crate::model::Call;
use crate::side::Sample;
use crate::tree::{Closed, Nesting, Open, Visitor};

/// By node of the thread's tree, if a call was open, and stack.
#[derive(Debug, Default)]
pub(super) struct Folded {
    pub(super) counts: FxHashMap<(Option<NodeId>, u32), u64>,
    /// Those that there was no memory to count.
    pub(super) lost: u64,
}

impl Folded {
    fn add(&mut self, node: Option<NodeId>, sample: &Sample) {
        match self.counts.try_reserve(1) {
            Ok(()) => *self.counts.entry((node, sample.stack)).or_default() += 1,
            Err(_) => self.lost += 1,
        }
    }
}

/// Gives each sample to the call that was innermost at its time, and passes all on to `inner`.
pub(super) struct Folder<'a, V> {
    pub(super) samples: &'a [Sample],
    pub(super) folded: &'a mut Folded,
    pub(super) inner: &'a mut V,
}

impl<V> Folder<'_, V> {
    #[inline(always)]
    fn place(&mut self, call: &Open, from: i64, to: i64) {
        while let [sample, rest @ ..] = self.samples
            && sample.time < to
        {
            self.folded
                .add((sample.time >= from).then_some(call.node), sample);
            self.samples = rest;
        }
    }

    /// Places those that came after the last event. They were taken out before the log was read,
    /// so no event can be missing between.
    pub(super) fn finish(mut self, nesting: &Nesting) {
        if let Some(innermost) = nesting.open_calls().last() {
            self.place(innermost, nesting.now(), i64::MAX);
        }
        self.samples
            .iter()
            .for_each(|sample| self.folded.add(None, sample));
    }
}

impl<V: Visitor> Visitor for Folder<'_, V> {
    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.place(call, from, to);
        self.inner.ran(call, from, to);
    }

    #[inline(always)]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        self.inner.closed(call, outer);
    }

    #[inline(always)]
    fn ran_and_closed(&mut self, open: &Open, call: &Closed, outer: &[Open]) {
        self.place(open, call.call.start, call.call.end);
        self.inner.ran_and_closed(open, call, outer);
    }
}

impl<V: Summing> Summing for Folder<'_, V> {
    fn horizon(&self, now: i64) -> i64 {
        let next = self.samples.first().map_or(i64::MAX, |sample| sample.time);
        self.inner.horizon(now).min(next)
    }

    fn count_more(&mut self, leaf: Call, more: u32) {
        self.inner.count_more(leaf, more);
    }
}
