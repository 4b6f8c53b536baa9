//! Turns the readings at the edges of a thread's calls into each call's own counts.
//!
//! What lies between two readings belongs to the innermost counted call, as a moment does:
//!
//! ```text
//! reading   10      14       19      20
//!           |solve  |sweep   |       |       solve: 4 + 1, sweep: 5
//! ```

use rustc_hash::FxHashMap;

use crate::ids::{NodeId, RegionId};
use crate::side::{CountedCall, Counts, EdgeReading, Reading, Values};
use crate::tree::Nesting;

/// The counted calls that are open, outermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenCounts {
    calls: Vec<OpenCount>,
    latest: Reading,
}

#[derive(Clone, Copy, Debug)]
struct OpenCount {
    region: RegionId,
    node: NodeId,
    start: i64,
    first: Reading,
    /// Nothing once some of it has gone uncounted.
    own: Option<Values>,
}

impl OpenCounts {
    /// Takes the next reading, which `nesting` has followed its thread up to. Returns the call
    /// that it ends, if any.
    pub(super) fn take(
        &mut self,
        edge: &EdgeReading,
        nesting: &Nesting,
    ) -> Option<(NodeId, CountedCall)> {
        let since = edge.reading.since(&self.latest);
        self.latest = edge.reading;
        if let Some(innermost) = self.calls.last_mut() {
            let both = innermost.own.zip(since);
            innermost.own = both.map(|(own, more)| own.with(&more, u64::saturating_add));
        }

        let (open, region) = (nesting.open_calls(), RegionId(edge.region));
        let is_open = |call: &OpenCount| {
            let mut earlier = open.iter().rev().skip_while(|it| it.start > call.start);
            earlier.next().is_some_and(|it| it.start == call.start)
        };
        let index = self
            .calls
            .iter()
            .rposition(|it| edge.is_end && it.region == region);
        let ended = index
            .filter(|&index| !is_open(&self.calls[index]))
            .map(|index| self.calls.remove(index));
        // A call that was given up, or whose last reading was lost, would take the others' counts.
        if self.calls.len() > open.len() || self.calls.last().is_some_and(|it| !is_open(it)) {
            self.calls.retain(is_open);
        }
        if let Some(call) = open.last().filter(|it| !edge.is_end && it.region == region)
            && self.calls.try_reserve(1).is_ok()
        {
            self.calls.push(OpenCount {
                region,
                node: call.node,
                start: call.start,
                first: edge.reading,
                own: Some(Values::default()),
            });
        }
        ended.map(|call| {
            let counted = CountedCall {
                start: call.start,
                duration_ns: nesting.now().saturating_sub(call.start),
                own: call.own.unwrap_or_default(),
            };
            (call.node, counted)
        })
    }

    /// Forgets the calls that have ended, as if they had never been made.
    fn discard_closed_calls(&mut self) {
        let mut until = self.latest;
        for call in self.calls.iter_mut().rev() {
            call.own = until.since(&call.first);
            until = call.first;
        }
    }
}

/// The counts of a thread's calls so far.
#[derive(Debug, Default)]
pub(super) struct CountSums {
    pub(super) open: OpenCounts,
    /// By node of the thread's tree.
    pub(super) by_node: FxHashMap<NodeId, Counts>,
}

impl CountSums {
    pub(super) fn discard_closed_calls(&mut self) {
        self.open.discard_closed_calls();
        self.by_node.clear();
    }

    pub(super) fn take(&mut self, edge: &EdgeReading, nesting: &Nesting) {
        if let Some((node, call)) = self.open.take(edge, nesting)
            && self.by_node.try_reserve(1).is_ok()
        {
            self.by_node.entry(node).or_default().add(&(&call).into());
        }
    }
}
