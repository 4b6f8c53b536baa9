//! The samples of a run, counted by thread, call path and stack.

use std::collections::BTreeMap;
use std::time::SystemTime;

use scope_trace::ids::{NodeId, RegionId, ThreadId};

use super::stacks::{StackId, Stacks};
use super::tally::Tally;
use crate::analysis::profile::Profile;

/// Its size follows the number of different stacks, however long the run was.
pub(crate) struct Samples {
    pub stacks: Stacks,
    /// By the file name of a program or library, when it was built, where that is known.
    pub built: BTreeMap<String, SystemTime>,
    /// In order of rank, thread, node and stack.
    pub counts: Vec<Count>,
    /// The base of every share.
    pub all: Tally,
    /// Those whose outer frames could not be had. Their functions' callers lack them in `total`.
    pub cut: Tally,
    /// The CPU time of threads that began and ended before the sampler saw them.
    pub unseen_ns: i64,
}

/// The samples that one thread has with one stack in one call path.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    /// Index into the run's ranks.
    pub rank: usize,
    pub thread: ThreadId,
    /// In the profile, or nothing for outside every region.
    pub node: Option<NodeId>,
    pub stack: StackId,
    pub tally: Tally,
}

impl Count {
    /// The innermost region that was open.
    pub(crate) fn region(&self, profile: &Profile) -> Option<RegionId> {
        Some(profile.node(self.node?).region())
    }
}

impl Samples {
    /// The sum of the counts that `keep` accepts.
    pub(crate) fn tally(&self, keep: impl Fn(&Count) -> bool) -> Tally {
        self.kept(keep).map(|count| count.tally).sum()
    }

    pub(super) fn kept(&self, keep: impl Fn(&Count) -> bool) -> impl Iterator<Item = &Count> {
        self.counts.iter().filter(move |count| keep(count))
    }

    /// Those of a thread, in order of node.
    pub(crate) fn of_thread(&self, rank: usize, thread: ThreadId) -> &[Count] {
        let order = |count: &Count| (count.rank, count.thread).cmp(&(rank, thread));
        let rest = &self.counts[self.counts.partition_point(|it| order(it).is_lt())..];
        &rest[..rest.partition_point(|it| order(it).is_eq())]
    }
}
