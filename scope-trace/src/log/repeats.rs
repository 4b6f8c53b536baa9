//! Adds up a run of leaves in registers, and counts it in the tree once.
//!
//! A small function that is called in a loop is where the cost of a call shows most. Its run is
//! nested as if the gaps had all come first, and the calls had been one:
//!
//! ```text
//! the log      ..==..===.==
//! is nested    .....=======      and then counted as three calls, of 2 to 3 ns
//! ```

use super::decode::Repeats;
use crate::ids::RegionId;
use crate::model::Call;
use crate::tree::{Nesting, Visitor};

/// A visitor that only adds up, and so cannot tell the two apart for a while.
pub(super) trait Summing: Visitor {
    /// Until when, from `now` on, the order of things makes no difference to it.
    fn horizon(&self, now: i64) -> i64;

    /// The leaf that it was given last stands for so many more calls.
    fn count_more(&mut self, leaf: Call, more: u32);
}

impl Summing for () {
    fn horizon(&self, _: i64) -> i64 {
        i64::MAX
    }

    fn count_more(&mut self, _: Call, _: u32) {}
}

/// Takes as many of `repeats` as `visitor` allows. `nesting` has had the leaf that they repeat.
#[inline(never)]
pub(super) fn nest(repeats: &mut Repeats<'_>, nesting: &mut Nesting, visitor: &mut impl Summing) {
    let (mut run, mut end, limit) = (*repeats, nesting.now(), visitor.horizon(nesting.now()));
    let (mut count, mut total, mut min, mut max) = (0, 0_i64, i64::MAX, i64::MIN);
    while let Some(call) = run.next_before(limit) {
        let duration = call.end.wrapping_sub(call.start);
        (count, total, end) = (count + 1, total.wrapping_add(duration), call.end);
        (min, max) = (min.min(duration), max.max(duration));
    }
    *repeats = run;
    if count == 0 {
        return;
    }
    let (region, start) = (run.region, end.wrapping_sub(total));
    let parent = nesting.open_calls().last().map(|outer| outer.node);
    let node = nesting.path(parent, RegionId(region));
    let (leaf, before) = (
        Call { region, start, end },
        nesting.tree().nodes()[node.index()].stats,
    );
    nesting.leaf(leaf, visitor);
    nesting.unfold(node, &before, count, min..=max);
    visitor.count_more(leaf, count - 1);
}
