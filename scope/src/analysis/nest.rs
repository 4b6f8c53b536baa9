//! Rebuilds the nesting of one thread's calls. Nothing else does.
//!
//! Each moment belongs to the open call that was entered last; a call's exclusive time is the sum
//! of its moments. For calls that nest, that is the duration less those of the direct children.
//! When a call ends before one that it seemed to contain, the survivor moves up in its place, so
//! a crossing pair disturbs nothing around it.

use smallvec::SmallVec;

use super::{CallTree, Stats};
use crate::trace::Call;

/// A call that has begun.
#[derive(Clone, Copy, Debug)]
pub struct Open {
    /// Its region.
    pub region: u32,
    /// Its path in [`Nesting::tree`]. After a crossing, it may close under another.
    pub node: u32,
    /// Its position among the thread's calls, in start order.
    pub id: u64,
    /// When it began.
    pub start: i64,
    /// When it will end, or `i64::MAX` if that is not known yet.
    pub end: i64,
    exclusive_ns: i64,
}

/// A call that has ended.
#[derive(Clone, Copy, Debug)]
pub struct Closed {
    /// Its region and times.
    pub call: Call,
    /// Its path in [`Nesting::tree`].
    pub node: u32,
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
    open: SmallVec<[Open; 2]>,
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

    /// The calls that have not ended, outermost first.
    pub fn open_calls(&self) -> &[Open] {
        &self.open
    }

    /// Adds a call. Calls must come in start order, the longer first on a tie.
    #[inline]
    pub fn push(&mut self, call: Call, visitor: &mut impl Visitor) {
        self.close_until(call.start, visitor);
        if self.open.last().is_some_and(|outer| outer.end < call.end) {
            self.outlasting += 1;
        }
        self.begin(call, visitor);
    }

    /// Ends the calls that were pushed and are still open.
    pub fn finish(&mut self, visitor: &mut impl Visitor) {
        self.close_until(i64::MAX, visitor);
    }

    /// Ends the pushed calls that end at or before `time`.
    #[inline]
    pub fn close_until(&mut self, time: i64, visitor: &mut impl Visitor) {
        while let Some(index) = self.next_to_end() {
            let end = self.open[index].end;
            if end > time {
                break;
            }
            let was_tangled = self.outlasting > 0;
            self.close(index, end, visitor);
            if was_tangled {
                self.outlasting = self.open.windows(2).filter(|p| p[0].end < p[1].end).count();
            }
        }
    }

    #[inline]
    fn next_to_end(&self) -> Option<usize> {
        if self.outlasting == 0 {
            return self.open.len().checked_sub(1);
        }
        (0..self.open.len())
            .rev()
            .min_by_key(|&index| self.open[index].end)
    }

    /// Begins a call whose end is not known yet. Time must not go backwards.
    #[inline]
    pub fn enter(&mut self, region: u32, time: i64, visitor: &mut impl Visitor) {
        self.begin(
            Call {
                region,
                start: time,
                end: i64::MAX,
            },
            visitor,
        );
    }

    /// Ends the innermost open call of `region`, if it has one.
    #[inline]
    pub fn exit(&mut self, region: u32, time: i64, visitor: &mut impl Visitor) {
        if let Some(index) = self.open.iter().rposition(|open| open.region == region) {
            self.close(index, time, visitor);
        }
    }

    /// Forgets the innermost `count` open calls, which will never end, and returns their starts.
    pub fn abandon(&mut self, count: usize) -> impl Iterator<Item = i64> {
        let kept = self.open.len().saturating_sub(count);
        self.displaced = self.displaced.filter(|&first| first < kept);
        self.open.drain(kept..).map(|open| open.start)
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

    #[inline]
    fn begin(&mut self, Call { region, start, end }: Call, visitor: &mut impl Visitor) {
        self.advance(start, visitor);
        if self.displaced.is_some() {
            self.place(self.open.len());
        }
        let node = self
            .tree
            .child(self.open.last().map(|outer| outer.node), region);
        let open = Open {
            region,
            node,
            id: self.next_id,
            start,
            end,
            exclusive_ns: 0,
        };
        self.next_id += 1;
        visitor.opened(&open, &self.open);
        self.open.push(open);
    }

    #[inline]
    fn close(&mut self, index: usize, end: i64, visitor: &mut impl Visitor) {
        self.advance(end, visitor);
        if self.displaced.is_some() {
            self.place(index + 1);
        }
        let Open {
            region,
            node,
            id,
            start,
            exclusive_ns,
            ..
        } = self.open[index];
        if let Some(survivor) = self.open.get(index + 1) {
            visitor.crossed(&self.open[index], survivor);
            self.open.remove(index);
            self.displaced = Some(index);
        } else {
            self.open.pop();
        }
        self.tree
            .add(node, &Stats::of_call(start, end, exclusive_ns));
        let call = Call { region, start, end };
        visitor.closed(
            &Closed {
                call,
                node,
                id,
                exclusive_ns,
            },
            &self.open[..index],
        );
    }

    /// Gives the time since the last event to the innermost call.
    #[inline]
    fn advance(&mut self, time: i64, visitor: &mut impl Visitor) {
        if let Some(innermost) = self.open.last_mut() {
            let elapsed = time.saturating_sub(self.now);
            innermost.exclusive_ns = innermost.exclusive_ns.saturating_add(elapsed);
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
