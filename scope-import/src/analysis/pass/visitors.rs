//! What an analysis implements.

use scope_trace::ids::ThreadId;
use scope_trace::tree::Visitor;

use crate::error::Result;
use crate::run::Rank;

/// Something that is computed from single calls. Ranks finish in any order.
pub(crate) trait Analysis: Sync {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor>;
}

/// An analysis at work on one rank.
pub(crate) trait RankVisitor: Sync + Sized {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor;

    /// Whether the threads must come one after another, with the main thread last. A visitor can
    /// then keep the rank's state locked for as long as it lives.
    fn takes_turns(&self) -> bool {
        false
    }

    fn finish(self) -> Result<()> {
        Ok(())
    }
}

/// An analysis at work on one thread.
pub(crate) trait ThreadVisitor: Visitor + Sized {
    /// Whether it ignores every call, so that the pass need not tell it of them.
    fn is_idle(&self) -> bool {
        false
    }

    fn finish(self) -> Result<()> {
        Ok(())
    }
}
