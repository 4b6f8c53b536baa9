//! Numbers the threads of all ranks in one sequence, since any of them can wait for any other.

use scope_trace::ids::{RankId, ThreadId};

use crate::run::Run;

/// A thread of some rank. The numbers rise with the ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Party(pub u32);

impl Party {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Parties(Vec<(RankId, ThreadId)>);

impl Parties {
    pub(super) fn of(run: &Run) -> Self {
        let ranks = run.ranks().iter();
        let all = ranks.flat_map(|rank| rank.thread_ids().map(|thread| (rank.id(), thread)));
        Self(all.collect())
    }

    pub(super) fn all(&self) -> impl ExactSizeIterator<Item = Party> + use<> {
        (0..self.0.len() as u32).map(Party)
    }

    pub(super) fn find(&self, rank: RankId, thread: ThreadId) -> Option<Party> {
        Some(Party(self.0.binary_search(&(rank, thread)).ok()? as u32))
    }

    pub(super) fn has(&self, rank: RankId) -> bool {
        self.find(rank, ThreadId(0)).is_some()
    }

    pub(super) fn rank(&self, party: Party) -> RankId {
        self.0[party.index()].0
    }

    pub(super) fn thread(&self, party: Party) -> ThreadId {
        self.0[party.index()].1
    }
}
