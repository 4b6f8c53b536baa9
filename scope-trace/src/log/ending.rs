//! What a snapshot keeps of the calls that have not ended.
//!
//! A thread is still inside most of them, and the calls that it completed meanwhile are their
//! children. But an early `return` between a begin and its end leaves a call open too, and what
//! follows that has nothing to do with it. A call counts as leaked if
//!
//! - a call that it began in has ended,
//! - Fortran or C found that its region leaks (see [`Overflow`](crate::side::Overflow)), or
//! - the program finished its session with the region open more than once on the thread.

use rustc_hash::{FxHashMap, FxHashSet};

use super::digest::Digest;
use crate::ids::NodeId;
use crate::model::Ended;
use crate::side::OpenCall;
use crate::tree::{CallTree, Node};

/// How and when a snapshot ends its recording.
#[derive(Clone, Copy, Debug)]
pub struct Ending {
    /// What it is saved on.
    pub how: Ended,
    /// The last moment that the process is known to have lived.
    pub time: i64,
}

/// A thread's open calls, outermost first.
pub(super) fn open_calls(digest: &Digest, ending: Ending) -> Vec<OpenCall> {
    let (open, latest) = (digest.nesting.open_calls(), digest.nesting.now());
    let mut counts = FxHashMap::<u32, usize>::default();
    for call in open {
        *counts.entry(call.region.0).or_default() += 1;
    }
    let leaks = |region: u32| {
        let mut overflows = digest.side.totals.overflows.iter();
        overflows.any(|overflow| overflow.region == region && overflow.is_leak)
            || ending.how == Ended::Finished && counts[&region] > 1
    };
    // Nesting is rebuilt from times, so an open call has to outlast all that is in it.
    let end = ending.time.max(latest.saturating_add(1));
    let mut calls = Vec::from_iter(open.iter().map(|call| OpenCall {
        region: call.region.0,
        start: call.start,
        open_ns: end.saturating_sub(call.start),
        own_ns: call.exclusive_ns,
        is_leaked: call.has_outlived || leaks(call.region.0),
    }));
    if let Some(innermost) = calls.iter_mut().rfind(|call| !call.is_leaked) {
        innermost.own_ns = innermost.own_ns.saturating_add(end.saturating_sub(latest));
    }
    calls
}

/// The tree that a summary saves: the paths that have calls, and that of the calls in `open`.
/// Also returns where in it each of the digest's nodes went.
pub(super) fn summary_tree(digest: &Digest, open: &[OpenCall]) -> (Vec<Node>, Vec<Option<NodeId>>) {
    let (mut holders, mut leaking) = (FxHashSet::default(), FxHashSet::default());
    for (call, nested) in open.iter().zip(digest.nesting.open_calls()) {
        match call.is_leaked {
            true => leaking.insert(call.region),
            false => holders.insert(nested.node),
        };
    }
    let (mut tree, mut moved) = (CallTree::default(), Vec::<Option<NodeId>>::new());
    for (index, node) in (0..).zip(digest.nesting.tree().nodes()) {
        let parent = node.parent().and_then(|parent| moved[parent.index()]);
        if node.stats.calls == 0 && !holders.contains(&NodeId(index)) {
            moved.push(parent);
            continue;
        }
        // Each leak seems to begin one more level of a recursion.
        let at = |node: NodeId| tree.nodes()[node.index()];
        let outer = parent.filter(|_| leaking.contains(&node.region));
        let same = std::iter::successors(outer, |&outer| at(outer).parent())
            .find(|&outer| at(outer).region == node.region);
        let place = same.unwrap_or_else(|| tree.child(parent, node.region()));
        tree.add(place, &node.stats);
        moved.push(Some(place));
    }
    (tree.nodes().to_vec(), moved)
}
