//! No analysis, one that may be absent, one that is seldom needed, and two together.

use scope_trace::ids::ThreadId;
use scope_trace::tree::{Closed, Open, Visitor};

use super::visitors::{Analysis, RankVisitor, ThreadVisitor};
use crate::error::Result;
use crate::run::Rank;

impl Analysis for () {
    fn begin<'a>(&'a self, _: &'a Rank) -> Result<impl RankVisitor> {
        Ok(())
    }
}

impl RankVisitor for () {
    fn visitor(&self, _: ThreadId) -> impl ThreadVisitor {}
}

impl ThreadVisitor for () {
    fn is_idle(&self) -> bool {
        true
    }
}

impl<A: Analysis> Analysis for &A {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        A::begin(self, rank)
    }
}

impl<A: Analysis> Analysis for Option<A> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        self.as_ref()
            .map(|analysis| analysis.begin(rank))
            .transpose()
    }
}

impl<R: RankVisitor> RankVisitor for Option<R> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        Maybe(self.as_ref().map(|rank| rank.visitor(thread)))
    }

    fn takes_turns(&self) -> bool {
        self.as_ref().is_some_and(R::takes_turns)
    }

    fn finish(self) -> Result<()> {
        self.map_or(Ok(()), R::finish)
    }
}

/// A visitor that may be absent.
pub(crate) struct Maybe<V>(pub Option<V>);

impl<V: Visitor> Visitor for Maybe<V> {
    #[inline(always)]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        if let Some(visitor) = &mut self.0 {
            visitor.opened(call, outer);
        }
    }

    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        if let Some(visitor) = &mut self.0 {
            visitor.ran(call, from, to);
        }
    }

    #[inline(always)]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        if let Some(visitor) = &mut self.0 {
            visitor.closed(call, outer);
        }
    }

    #[inline]
    fn helped(&mut self, parent: &Open, around: Option<&Open>) {
        if let Some(visitor) = &mut self.0 {
            visitor.helped(parent, around);
        }
    }

    #[inline]
    fn crossed(&mut self, first: &Open, second: &Open) {
        if let Some(visitor) = &mut self.0 {
            visitor.crossed(first, second);
        }
    }
}

impl<V: ThreadVisitor> ThreadVisitor for Maybe<V> {
    fn is_idle(&self) -> bool {
        self.0.as_ref().is_none_or(V::is_idle)
    }

    fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), V::finish)
    }
}

/// Analyses that many runs have nothing for. Their code is kept out of the loop over the calls,
/// where it would slow the others down even while it has nothing to do.
pub(crate) struct Seldom<A>(pub A);

impl<A: Analysis> Analysis for Seldom<A> {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        self.0.begin(rank).map(Seldom)
    }
}

impl<R: RankVisitor> RankVisitor for Seldom<R> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let visitor = self.0.visitor(thread);
        OutOfLine {
            is_idle: visitor.is_idle(),
            visitor,
        }
    }

    fn takes_turns(&self) -> bool {
        self.0.takes_turns()
    }

    fn finish(self) -> Result<()> {
        self.0.finish()
    }
}

struct OutOfLine<V> {
    visitor: V,
    is_idle: bool,
}

impl<V> OutOfLine<V> {
    #[inline(always)]
    fn tell(&mut self, hook: impl FnOnce(&mut V)) {
        #[inline(never)]
        fn apart<V>(visitor: &mut V, hook: impl FnOnce(&mut V)) {
            hook(visitor);
        }
        if !self.is_idle {
            apart(&mut self.visitor, hook);
        }
    }
}

impl<V: Visitor> Visitor for OutOfLine<V> {
    #[inline(always)]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        self.tell(|visitor| visitor.opened(call, outer));
    }

    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.tell(move |visitor| visitor.ran(call, from, to));
    }

    #[inline(always)]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        self.tell(|visitor| visitor.closed(call, outer));
    }

    fn helped(&mut self, parent: &Open, around: Option<&Open>) {
        self.tell(|visitor| visitor.helped(parent, around));
    }

    fn crossed(&mut self, first: &Open, second: &Open) {
        self.tell(|visitor| visitor.crossed(first, second));
    }
}

impl<V: ThreadVisitor> ThreadVisitor for OutOfLine<V> {
    fn is_idle(&self) -> bool {
        self.is_idle
    }

    fn finish(self) -> Result<()> {
        self.visitor.finish()
    }
}

impl<A: Analysis, B: Analysis> Analysis for (A, B) {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok(Both(self.0.begin(rank)?, self.1.begin(rank)?))
    }
}

struct Both<A, B>(A, B);

impl<A: RankVisitor, B: RankVisitor> RankVisitor for Both<A, B> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        Both(self.0.visitor(thread), self.1.visitor(thread))
    }

    fn takes_turns(&self) -> bool {
        self.0.takes_turns() || self.1.takes_turns()
    }

    fn finish(self) -> Result<()> {
        self.0.finish().and(self.1.finish())
    }
}

impl<A: Visitor, B: Visitor> Visitor for Both<A, B> {
    #[inline(always)]
    fn opened(&mut self, call: &Open, outer: &[Open]) {
        self.0.opened(call, outer);
        self.1.opened(call, outer);
    }

    #[inline(always)]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        self.0.ran(call, from, to);
        self.1.ran(call, from, to);
    }

    #[inline(always)]
    fn closed(&mut self, call: &Closed, outer: &[Open]) {
        self.0.closed(call, outer);
        self.1.closed(call, outer);
    }

    #[inline]
    fn helped(&mut self, parent: &Open, around: Option<&Open>) {
        self.0.helped(parent, around);
        self.1.helped(parent, around);
    }

    #[inline]
    fn crossed(&mut self, first: &Open, second: &Open) {
        self.0.crossed(first, second);
        self.1.crossed(first, second);
    }
}

impl<A: ThreadVisitor, B: ThreadVisitor> ThreadVisitor for Both<A, B> {
    fn is_idle(&self) -> bool {
        self.0.is_idle() && self.1.is_idle()
    }

    fn finish(self) -> Result<()> {
        self.0.finish().and(self.1.finish())
    }
}
