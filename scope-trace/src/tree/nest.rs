//! Rebuilds the nesting of one thread's calls. Nothing else does.
//!
//! Each moment belongs to the open call that was entered last; a call's exclusive time is the sum
//! of its moments. For calls that nest, that is the duration less those of the direct children.
//! When a call ends before one that it seemed to contain, the survivor moves up in its place, so
//! a crossing pair disturbs nothing around it.

use std::ops::RangeInclusive;

use super::{CallTree, Stats};
use crate::ids::{NodeId, RegionId};
use crate::model::Call;

/// A call that has begun.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    /// Its region.
    pub region: RegionId,
    /// Its path in [`Nesting::tree`]. After a crossing, it may close under another.
    pub node: NodeId,
    /// Its position among the thread's calls, in start order.
    pub id: u64,
    /// When it began.
    pub start: i64,
    /// When it will end, or `i64::MAX` if that is not known yet.
    pub end: i64,
    /// Whether a call that it began in has ended.
    pub has_outlived: bool,
    /// Its time in no nested call, up to [`Nesting::now`].
    pub(crate) exclusive_ns: i64,
}

/// A call that has ended.
#[derive(Clone, Copy, Debug)]
pub struct Closed {
    /// Its region and times.
    pub call: Call,
    /// Its path in [`Nesting::tree`].
    pub node: NodeId,
    /// Its position among the thread's calls, in start order.
    pub id: u64,
    /// The time that it spent in no nested call.
    pub exclusive_ns: i64,
}

/// Follows a thread through time. In each method, `outer` is the enclosing calls, outermost first.
#[allow(unused_variables)]
pub trait Visitor {
    /// A call began.
    fn opened(&mut self, call: &Open, outer: &[Open]) {}
    /// `call` was the innermost open call from `from` to `to`.
    fn ran(&mut self, call: &Open, from: i64, to: i64) {}
    /// A call ended.
    fn closed(&mut self, call: &Closed, outer: &[Open]) {}
    /// A call ended that was the innermost from its start to its end.
    #[inline(always)]
    fn ran_and_closed(&mut self, open: &Open, call: &Closed, outer: &[Open]) {
        self.ran(open, call.call.start, call.call.end);
        self.closed(call, outer);
    }
    /// The thread was in no call of its own for `parent`, a call of another thread or from further
    /// out, whose start and end are here those of that stretch. `around` is the innermost open call,
    /// which is still told later that it [`ran`](Self::ran) then.
    fn helped(&mut self, parent: &Open, around: Option<&Open>) {}
    /// `first` is about to end while `second`, which began inside it, goes on.
    fn crossed(&mut self, first: &Open, second: &Open) {}
}

/// For those who only want the tree.
impl Visitor for () {}

/// One thread's open calls, and the tree of those that ended.
///
/// Give it either whole calls ([`push`](Self::push), then [`finish`](Self::finish)) or events
/// ([`enter`](Self::enter) and [`exit`](Self::exit)).
#[derive(Clone, Debug, Default)]
pub struct Nesting {
    tree: CallTree,
    open: Vec<Open>,
    /// The open calls from this index on lost an enclosing call, and need their nodes found again.
    displaced: Option<usize>,
    /// How many open calls will outlast the one just outside them.
    outlasting: usize,
    now: i64,
    next_id: u64,
}

impl Nesting {
    /// The calls that have ended. A crossing or an open call can leave nodes without calls.
    pub fn tree(&self) -> &CallTree {
        &self.tree
    }

    /// Gives up the tree.
    pub fn into_tree(self) -> CallTree {
        self.tree
    }

    /// The time of the last enter or exit.
    pub fn now(&self) -> i64 {
        self.now
    }

    /// The calls that have not ended, outermost first.
    pub fn open_calls(&self) -> &[Open] {
        &self.open
    }

    /// Adds a call. Calls must come in start order, the longer first on a tie.
    #[inline(always)]
    pub fn push(&mut self, call: Call, visitor: &mut impl Visitor) {
        self.push_under(None, call, visitor);
    }

    /// Adds each of `calls`, which is faster: one that ends before the next begins never has to
    /// wait among the open calls, and most do.
    #[inline(always)]
    pub fn push_all(&mut self, calls: &[Call], visitor: &mut impl Visitor) {
        for (index, &call) in calls.iter().enumerate() {
            self.close_until(call.start, visitor);
            self.count_outlasting(call);
            let open = self.begin(None, call, visitor);
            let is_leaf = (calls.get(index + 1)).is_some_and(|next| call.end <= next.start);
            if is_leaf && self.outlasting == 0 {
                self.close_leaf(open, visitor);
            } else {
                self.open.push(open);
            }
        }
    }

    /// As [`push`](Self::push), with its path under `parent`, if that is given, and not under the call around it.
    #[inline(always)]
    pub fn push_under(
        &mut self,
        parent: Option<Option<NodeId>>,
        call: Call,
        visitor: &mut impl Visitor,
    ) {
        self.close_until(call.start, visitor);
        self.count_outlasting(call);
        let open = self.begin(parent, call, visitor);
        self.open.push(open);
    }

    #[inline(always)]
    fn count_outlasting(&mut self, call: Call) {
        if self.open.last().is_some_and(|outer| outer.end < call.end) {
            self.outlasting += 1;
        }
    }

    /// A node that need have no calls on this thread.
    pub fn path(&mut self, parent: Option<NodeId>, region: RegionId) -> NodeId {
        self.tree.child(parent, region)
    }

    /// Tells `visitor` that the thread [`helped`](Visitor::helped) `node` from `start` to `end`.
    pub fn help(&mut self, node: NodeId, start: i64, end: i64, visitor: &mut impl Visitor) {
        self.close_until(start, visitor);
        let parent = Open {
            region: self.tree.nodes()[node.index()].region(),
            node,
            id: self.next_id,
            start,
            end,
            has_outlived: false,
            exclusive_ns: 0,
        };
        visitor.helped(&parent, self.open.last());
    }

    /// Ends the calls that were pushed and are still open.
    pub fn finish(&mut self, visitor: &mut impl Visitor) {
        self.close_until(i64::MAX, visitor);
    }

    /// Ends the pushed calls that end at or before `time`.
    #[inline(always)]
    pub fn close_until(&mut self, time: i64, visitor: &mut impl Visitor) {
        if self.outlasting > 0 || self.displaced.is_some() {
            return self.close_tangled_until(time, visitor);
        }
        while let Some(end) = self
            .open
            .last()
            .map(|last| last.end)
            .filter(|&end| end <= time)
        {
            self.close_innermost(end, visitor);
        }
    }

    #[cold]
    fn close_tangled_until(&mut self, time: i64, visitor: &mut impl Visitor) {
        loop {
            let earliest = (0..self.open.len())
                .rev()
                .min_by_key(|&index| self.open[index].end);
            let Some(index) = earliest.filter(|&index| self.open[index].end <= time) else {
                return;
            };
            self.close_tangled(index, self.open[index].end, visitor);
            self.outlasting = self
                .open
                .windows(2)
                .filter(|pair| pair[0].end < pair[1].end)
                .count();
        }
    }

    /// Begins a call whose end is not known yet. Time must not go backwards.
    #[inline(always)]
    pub fn enter(&mut self, region: RegionId, time: i64, visitor: &mut impl Visitor) {
        let open = self.begin(
            None,
            Call {
                region: region.0,
                start: time,
                end: i64::MAX,
            },
            visitor,
        );
        self.open.push(open);
    }

    /// Does what an enter and its exit do when nothing comes between them, only faster.
    #[inline(always)]
    pub fn leaf(&mut self, call: Call, visitor: &mut impl Visitor) {
        let open = self.begin(None, call, visitor);
        self.close_leaf(open, visitor);
    }

    #[inline(always)]
    fn close_leaf(&mut self, mut open: Open, visitor: &mut impl Visitor) {
        open.exclusive_ns = open.end.wrapping_sub(open.start);
        self.now = open.end;
        let closed = self.count(open, open.end);
        visitor.ran_and_closed(&open, &closed, &self.open);
    }

    /// Ends the innermost open call of `region`, if it has one.
    #[inline(always)]
    pub fn exit(&mut self, region: RegionId, time: i64, visitor: &mut impl Visitor) {
        if self.displaced.is_none() && self.open.last().is_some_and(|last| last.region == region) {
            self.close_innermost(time, visitor);
        } else if let Some(index) = self.open.iter().rposition(|open| open.region == region) {
            self.close_tangled(index, time, visitor);
        }
    }

    /// Forgets the innermost `count` open calls, which will never end, and returns their starts.
    pub fn abandon(&mut self, count: usize) -> impl Iterator<Item = i64> {
        let kept = self.open.len().saturating_sub(count);
        self.displaced = self.displaced.filter(|&first| first < kept);
        self.open.drain(kept..).map(|open| open.start)
    }

    /// Forgets the outermost `count` open calls of `region`, and hands over their starts.
    pub fn give_up(&mut self, region: u32, mut count: u64, mut sink: impl FnMut(i64)) {
        self.open.retain(|open| {
            let goes = open.region == RegionId(region) && count > 0;
            if goes {
                count -= 1;
                sink(open.start);
            }
            !goes
        });
        self.displaced = (!self.open.is_empty()).then_some(0);
    }

    /// Has the call that ended last at `node` count as `count` calls, whose durations span `ns`.
    /// `before` is what the node held without it.
    pub fn unfold(&mut self, node: NodeId, before: &Stats, count: u32, ns: RangeInclusive<i64>) {
        let stats = self.tree.stats_mut(node);
        (stats.min_ns, stats.max_ns) = ns.into_inner();
        if before.calls > 0 {
            stats.min_ns = stats.min_ns.min(before.min_ns);
            stats.max_ns = stats.max_ns.max(before.max_ns);
        }
        stats.calls = stats.calls.saturating_add(count.saturating_sub(1).into());
    }

    /// Forgets the calls that have ended, as if they had never been made.
    pub fn discard_closed_calls(&mut self) {
        self.tree.clear_stats();
        let mut until = self.now;
        for open in self.open.iter_mut().rev() {
            open.exclusive_ns = until - open.start;
            until = open.start;
        }
    }

    #[inline(always)]
    fn begin(
        &mut self,
        parent: Option<Option<NodeId>>,
        Call { region, start, end }: Call,
        visitor: &mut impl Visitor,
    ) -> Open {
        let region = RegionId(region);
        self.advance(start, visitor);
        if self.displaced.is_some() {
            self.place(self.open.len());
        }
        let parent = parent.unwrap_or_else(|| self.open.last().map(|outer| outer.node));
        let node = self.tree.child(parent, region);
        let open = Open {
            region,
            node,
            id: self.next_id,
            start,
            end,
            has_outlived: false,
            exclusive_ns: 0,
        };
        self.next_id += 1;
        visitor.opened(&open, &self.open);
        open
    }

    #[inline(always)]
    fn close_innermost(&mut self, end: i64, visitor: &mut impl Visitor) {
        self.advance(end, visitor);
        if let Some(open) = self.open.pop() {
            let closed = self.count(open, end);
            visitor.closed(&closed, &self.open);
        }
    }

    /// Closes any call, whatever has crossed.
    #[cold]
    fn close_tangled(&mut self, index: usize, end: i64, visitor: &mut impl Visitor) {
        self.advance(end, visitor);
        self.place(index + 1);
        if let Some(survivor) = self.open.get(index + 1) {
            visitor.crossed(&self.open[index], survivor);
            self.displaced = Some(index);
        }
        let open = self.open.remove(index);
        for survivor in &mut self.open[index..] {
            survivor.has_outlived = true;
        }
        let closed = self.count(open, end);
        visitor.closed(&closed, &self.open[..index]);
    }

    #[inline(always)]
    fn count(&mut self, open: Open, end: i64) -> Closed {
        let Open {
            region,
            node,
            id,
            start,
            exclusive_ns,
            ..
        } = open;
        self.tree.add_call(node, start, end, exclusive_ns);
        Closed {
            call: Call {
                region: region.0,
                start,
                end,
            },
            node,
            id,
            exclusive_ns,
        }
    }

    /// Gives the time since the last event to the innermost call.
    #[inline(always)]
    fn advance(&mut self, time: i64, visitor: &mut impl Visitor) {
        if let Some(innermost) = self.open.last_mut() {
            let elapsed = time.wrapping_sub(self.now);
            innermost.exclusive_ns = innermost.exclusive_ns.wrapping_add(elapsed);
            visitor.ran(innermost, self.now, time);
        }
        self.now = time;
    }

    /// Finds the nodes of the displaced calls among the outermost `count`.
    #[cold]
    fn place(&mut self, count: usize) {
        let Some(first) = self.displaced.filter(|&first| first <= count) else {
            return;
        };
        for index in first..count {
            let parent = index.checked_sub(1).map(|outer| self.open[outer].node);
            self.open[index].node = self.tree.child(parent, self.open[index].region);
        }
        self.displaced = (count < self.open.len()).then_some(count);
    }
}
