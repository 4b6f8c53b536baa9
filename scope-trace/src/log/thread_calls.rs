//! One thread's part of a snapshot.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::digest::Digest;
use super::ending::{self, Ending};
use super::events::Events;
use super::shelf::Shelf;
use crate::ids::NodeId;
use crate::model::{FoldedSamples, ThreadInfo};
use crate::side::{Awaited, FoldedCounts, OpenCall};
use crate::tree::{CallTree, Node, Stats};

#[derive(Debug)]
pub(super) struct ThreadCalls {
    pub(super) info: ThreadInfo,
    pub(super) tree: CallTree,
    pub(super) open: Vec<OpenCall>,
    /// What the MPI call among those is waiting for.
    pub(super) awaited: Vec<Awaited>,
    /// By region, how many more calls `tree` counts than `events` has.
    pub(super) folded: BTreeMap<u32, u64>,
    /// Nothing in summary mode.
    pub(super) events: Option<Events>,
    /// Whether its own log has side data.
    pub(super) has_records: bool,
    /// The logs that others wrote about it, which hold only side data.
    pub(super) about: Vec<Events>,
    /// In summary mode, the tree to save and the samples in it. Their thread is still to be set.
    pub(super) summary: Vec<Node>,
    pub(super) samples: Vec<FoldedSamples>,
    pub(super) counts: Vec<FoldedCounts>,
}

impl ThreadCalls {
    /// `shelf` has the single calls, unless this is a summary. Returns nothing if memory is short.
    pub(super) fn new(
        thread: &ThreadInfo,
        digest: &Digest,
        shelf: Option<Shelf>,
        ending: Option<Ending>,
    ) -> Option<Self> {
        let open = ending.map_or(Vec::new(), |it| ending::open_calls(digest, it));
        let (summary, moved) = match shelf {
            Some(_) => Default::default(),
            None => ending::summary_tree(digest, &open),
        };
        let mut samples = Vec::new();
        samples
            .try_reserve_exact(digest.samples.counts.len())
            .ok()?;
        samples.extend(
            digest
                .samples
                .counts
                .iter()
                .map(|(&(node, stack), &count)| {
                    let node = node.and_then(|node| Some((*moved.get(node.index())?)?.0));
                    FoldedSamples {
                        thread: 0,
                        node,
                        stack,
                        count,
                    }
                }),
        );
        let counts = folded_counts(digest, &moved)?;
        let (tree, mut all) = (digest.nesting.tree().pruned(), Stats::default());
        tree.nodes().iter().for_each(|node| all.add(&node.stats));
        Some(Self {
            info: ThreadInfo {
                start: all.first_start,
                end: all.last_end,
                ..thread.clone()
            },
            tree,
            open,
            awaited: ending.map_or(Vec::new(), |it| {
                (digest.side.mpi.as_ref())
                    .map_or(Vec::new(), |mpi| mpi.awaited_at(it.time).to_vec())
            }),
            folded: (digest.side.mpi.as_ref())
                .map_or_else(Default::default, |it| it.folded.clone()),
            events: shelf.map(|shelf| digest.events(shelf)),
            has_records: digest.side.records > 0,
            about: Vec::new(),
            summary,
            samples,
            counts,
        })
    }

    fn has_calls(&self) -> bool {
        !self.tree.nodes().is_empty() || !self.open.is_empty()
    }

    /// The logs that hold its side data.
    pub(super) fn side_logs(&self) -> impl Iterator<Item = &Events> {
        self.events
            .iter()
            .filter(|_| self.has_records)
            .chain(&self.about)
    }
}

/// The digest's counts in the tree that its nodes have `moved` to, if there is memory for them.
fn folded_counts(digest: &Digest, moved: &[Option<NodeId>]) -> Option<Vec<FoldedCounts>> {
    let (by_node, mut folded) = (&digest.side.counts.by_node, Vec::new());
    folded.try_reserve_exact(by_node.len()).ok()?;
    // A call that crossed another began in a node that it did not end in.
    let has_calls = |node: &NodeId| digest.nesting.tree().nodes()[node.index()].stats.calls > 0;
    let kept = by_node.iter().filter(|(node, _)| has_calls(node));
    folded.extend(kept.filter_map(|(node, &counts)| {
        let (thread, node) = (0, (*moved.get(node.index())?)?.0);
        Some(FoldedCounts {
            thread,
            node,
            counts,
        })
    }));
    Some(folded)
}

/// Leaves out the logs that are empty, and gives each that has no calls to its thread's other log.
pub(super) fn join(mut logs: Vec<ThreadCalls>) -> Vec<ThreadCalls> {
    logs.retain(|log| log.has_calls() || log.has_records);
    let mut hosts = FxHashMap::default();
    for (index, log) in logs
        .iter()
        .enumerate()
        .filter(|(_, log)| log.info.native_id != 0)
    {
        let host = hosts.entry(log.info.native_id).or_insert(index);
        if log.has_calls() {
            *host = index;
        }
    }
    let mut stays = vec![true; logs.len()];
    for index in 0..logs.len() {
        if let Some(&host) = hosts.get(&logs[index].info.native_id)
            && let Ok([guest, host]) = logs.get_disjoint_mut([index, host])
            && !guest.has_calls()
        {
            host.about.extend(guest.events.take());
            host.samples.append(&mut guest.samples);
            stays[index] = false;
        }
    }
    let mut stays = stays.into_iter();
    logs.retain(|_| stays.next() == Some(true));
    logs
}
