//! The calls of the threads that have ended, added up once.

use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::watch::Watch;
use crate::os::can_allocate;
use crate::tree::CallTree;

/// The sums of the logs that `watch` is done with.
#[derive(Debug, Default)]
pub(super) struct EndedThreads {
    pub(super) watch: Watch,
    pub(super) tree: CallTree,
    /// How many of them have a call in `tree`.
    pub(super) busy: usize,
    /// By region, the calls that they left open.
    pub(super) open: FxHashMap<u32, u64>,
}

impl EndedThreads {
    /// Adds the digest of a closed log, if there is memory for it.
    pub(super) fn add(&mut self, digest: &Digest) -> bool {
        let (nodes, open) = (digest.nesting.tree().nodes(), digest.nesting.open_calls());
        let room = 4 * (size_of_val(nodes) + size_of_val(self.tree.nodes()));
        if !can_allocate(room) || self.open.try_reserve(open.len()).is_err() {
            return false;
        }
        self.tree.merge(nodes, |region| region);
        self.busy += usize::from(nodes.iter().any(|node| node.stats.calls > 0));
        for call in open {
            *self.open.entry(call.region.0).or_default() += 1;
        }
        true
    }

    /// Forgets all but the open calls.
    pub(super) fn reset(&mut self) {
        (self.tree, self.busy) = Default::default();
    }
}
