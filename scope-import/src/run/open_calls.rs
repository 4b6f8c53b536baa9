//! Gives the calls that had not ended their place in a run.
//!
//! A region that has such a call gets a *stand-in*: one more region, named like `solve (open)`.
//! [`Rank::walk`] passes the call off as one of the stand-in, ending when its process was last known
//! to live. So every tree, timeline and flame graph shows it, marked and with its children, and it
//! never mixes with the completed calls of its region.

use rustc_hash::FxHashMap;
use scope_trace::RegionInfo;
use scope_trace::ids::{NodeId, RegionId};
use scope_trace::tree::{CallTree, Node, Stats};

use super::model::Run;
use crate::error::Result;
use crate::input::{Thread, Unended, hull};

impl Run {
    /// Reads the open calls of every thread, once the ranks' clocks are aligned.
    pub(super) fn place_open_calls(&mut self) -> Result<()> {
        let mut stand_ins = FxHashMap::default();
        self.first_stand_in = self.regions.len();
        for rank in self
            .ranks
            .iter_mut()
            .filter(|rank| !rank.totals.open.is_empty())
        {
            for id in rank.thread_ids() {
                let calls = rank.read_open_calls(id)?;
                let thread = &mut rank.threads[id.index()];
                for call in calls {
                    let add = || {
                        let RegionInfo {
                            name, locations, ..
                        } = self.regions[call.region as usize].clone();
                        self.regions
                            .push(RegionInfo::new(format!("{name} (open)"), locations));
                        self.stood_for.push(RegionId(call.region));
                        RegionId::at(self.regions.len() - 1)
                    };
                    let stand_in = (!call.is_leaked)
                        .then(|| *stand_ins.entry(call.region).or_insert_with(add));
                    let whole = (call.start, call.end());
                    thread.open.push(Unended {
                        call,
                        stand_in,
                        whole,
                    });
                }
                thread.span_open_calls();
            }
        }
        Ok(())
    }

    /// The region whose open calls `region` stands in for, if it is a stand-in.
    fn stands_in_for(&self, region: RegionId) -> Option<RegionId> {
        let index = region.index().checked_sub(self.first_stand_in)?;
        self.stood_for.get(index).copied()
    }

    /// `region` itself, or for a stand-in the region that has its completed calls.
    pub(crate) fn recorded_region(&self, region: RegionId) -> RegionId {
        self.stands_in_for(region).unwrap_or(region)
    }

    /// Whether the calls of `region` are completed ones.
    pub(crate) fn is_recorded(&self, region: RegionId) -> bool {
        self.stands_in_for(region).is_none()
    }

    /// The table of regions, less the stand-ins.
    pub(crate) fn recorded_regions(&self) -> &[RegionInfo] {
        &self.regions[..self.regions.len() - self.stood_for.len()]
    }

    /// A tree of completed calls only, in which a path through an open call is named as any other.
    /// Also returns where each of `nodes` went.
    pub(crate) fn without_stand_ins(&self, nodes: &[Node]) -> (CallTree, Vec<NodeId>) {
        let (mut tree, mut moved) = (CallTree::default(), Vec::<NodeId>::new());
        for node in nodes {
            let parent = node.parent.map(|parent| moved[parent as usize]);
            let place = tree.child(parent, self.recorded_region(node.region()));
            if self.is_recorded(node.region()) {
                tree.add(place, &node.stats);
            }
            moved.push(place);
        }
        (tree, moved)
    }
}

impl Thread {
    /// Stretches its span over the calls that it is in.
    pub(super) fn span_open_calls(&mut self) {
        let open = self.enclosing_calls().map(|call| call.start..call.end);
        self.span = hull(open.chain([self.span.clone()]));
    }

    /// The tree of a summary's `nodes`, with the calls that the thread is in. Where a path has
    /// completed calls too, a summary cannot tell their children from those of the open one.
    /// Also returns where each of the nodes went.
    pub(super) fn summary_tree(&self, nodes: &[Node]) -> (CallTree, Vec<Option<NodeId>>) {
        let (mut tree, mut holders) = (CallTree::default(), FxHashMap::default());
        let (mut outer, mut saved, mut rest) = (None, None, (0..).zip(nodes));
        for Unended { call, stand_in, .. } in &self.open {
            let Some(region) = *stand_in else { continue };
            let place = tree.child(outer, region);
            tree.add(place, &Stats::of_call(call.start, call.end(), call.own_ns));
            outer = Some(place);
            // Parents come before their children, so one pass finds the whole path.
            let found = rest.find(|(_, node)| (node.parent, node.region) == (saved, call.region));
            saved = found.map(|(index, _)| index);
            holders.extend(saved.map(|index| (index, place)));
        }
        let mut moved = Vec::<Option<NodeId>>::with_capacity(nodes.len());
        for (index, node) in (0..).zip(nodes) {
            let parent = node.parent.and_then(|parent| moved[parent as usize]);
            moved.push(if node.stats.calls == 0 {
                holders.get(&index).copied().or(parent)
            } else {
                let place = tree.child(parent, node.region());
                tree.add(place, &node.stats);
                Some(place)
            });
        }
        (tree, moved)
    }

    /// Where each node of its summary is in the tree that a walk returns.
    pub(crate) fn summary_places(&self) -> Vec<Option<NodeId>> {
        self.summary_tree(self.summary.as_deref().unwrap_or_default())
            .1
    }
}
