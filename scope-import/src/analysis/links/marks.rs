//! What the sweep found out about one thread, kept for the pass. There can be millions of marks, so
//! they go to a spool.

use scope_trace::steps::{Spool, Stored};

use crate::error::Result;
use crate::run::Mark;

const MARKS_PER_BLOCK: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Marks {
    blocks: Vec<Stored<Mark>>,
    pending: Vec<Mark>,
}

impl Marks {
    pub(super) fn push(&mut self, mark: Mark, spool: &Spool) {
        self.pending.push(mark);
        if self.pending.len() == MARKS_PER_BLOCK {
            self.blocks.push(spool.store(&self.pending));
            self.pending.clear();
        }
    }

    pub(super) fn iter(&self, spool: &Spool) -> impl Iterator<Item = Result<Mark>> {
        let stored = self.blocks.iter().flat_map(|block| {
            let (marks, error) = match spool.load(block) {
                Ok(marks) => (marks, None),
                Err(error) => (Vec::new(), Some(Err(error.into()))),
            };
            marks.into_iter().map(Ok).chain(error)
        });
        stored.chain(self.pending.iter().copied().map(Ok))
    }
}
