//! The call tree: one node for each path of regions.

use rustc_hash::FxHashMap;

use crate::ids::{NodeId, RegionId};
use crate::wire::wire_struct;

/// The sum of some completed calls. With no calls, every field is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// How many calls.
    pub calls: u64,
    /// The sum of their durations.
    pub total_ns: i64,
    /// The part of that which was spent in no nested call.
    pub exclusive_ns: i64,
    /// The shortest duration.
    pub min_ns: i64,
    /// The longest duration.
    pub max_ns: i64,
    /// The earliest start.
    pub first_start: i64,
    /// The latest end.
    pub last_end: i64,
}
wire_struct!(Stats: calls, total_ns, exclusive_ns, min_ns, max_ns, first_start, last_end);

impl Stats {
    /// The statistics of a single call.
    #[doc(hidden)]
    #[inline(always)]
    pub fn of_call(start: i64, end: i64, exclusive_ns: i64) -> Self {
        let duration = end.saturating_sub(start);
        Self {
            calls: 1,
            total_ns: duration,
            exclusive_ns,
            min_ns: duration,
            max_ns: duration,
            first_start: start,
            last_end: end,
        }
    }

    /// Makes the extremes hold a call that is about to be counted.
    #[cold]
    fn widen(&mut self, start: i64, duration: i64) {
        if self.calls == 0 {
            (self.min_ns, self.max_ns, self.first_start) = (duration, duration, start);
        }
        self.min_ns = self.min_ns.min(duration);
        self.max_ns = self.max_ns.max(duration);
        self.first_start = self.first_start.min(start);
    }

    /// Adds the calls of `other`.
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        if self.calls == 0 {
            *self = *other;
        } else if other.calls != 0 {
            self.calls = self.calls.saturating_add(other.calls);
            self.total_ns = self.total_ns.saturating_add(other.total_ns);
            self.exclusive_ns = self.exclusive_ns.saturating_add(other.exclusive_ns);
            self.min_ns = self.min_ns.min(other.min_ns);
            self.max_ns = self.max_ns.max(other.max_ns);
            self.first_start = self.first_start.min(other.first_start);
            self.last_end = self.last_end.max(other.last_end);
        }
    }
}

/// One call path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// The index of the path without its last region; always less than this node's own.
    pub parent: Option<u32>,
    /// The last region of the path.
    pub region: u32,
    /// The calls made along exactly this path.
    pub stats: Stats,
}
wire_struct!(Node: parent, region, stats);

impl Node {
    #[doc(hidden)]
    pub fn new(parent: Option<u32>, region: u32, stats: Stats) -> Self {
        Self {
            parent,
            region,
            stats,
        }
    }

    // The fields are plain numbers for users of `scope-import`. Our own code takes these.
    #[doc(hidden)]
    #[inline(always)]
    pub fn parent(&self) -> Option<NodeId> {
        self.parent.map(NodeId)
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn region(&self) -> RegionId {
        RegionId(self.region)
    }
}

/// Call paths in order of first use, so parents come before their children.
#[derive(Clone, Debug, Default)]
pub struct CallTree {
    nodes: Vec<Node>,
    by_path: FxHashMap<Path, NodeId>,
    /// For each node, the one that was asked for next. Programs loop, so it usually is again.
    successors: Vec<(Path, NodeId)>,
    latest: NodeId,
}

/// A parent and a region as one number, which is compared at each call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Path(u64);

impl Path {
    #[inline(always)]
    fn new(parent: Option<NodeId>, region: RegionId) -> Self {
        Self(u64::from(parent.map_or(u32::MAX, |it| it.0)) << 32 | u64::from(region.0))
    }
}

impl CallTree {
    /// All the nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The node for `region` under `parent`, which is added if it is new.
    #[inline(always)]
    pub fn child(&mut self, parent: Option<NodeId>, region: RegionId) -> NodeId {
        self.latest = match self.successors.get(self.latest.index()) {
            Some(&(path, guess)) if path == Path::new(parent, region) => guess,
            _ => self.look_up(parent, region),
        };
        self.latest
    }

    #[inline(never)]
    fn look_up(&mut self, parent: Option<NodeId>, region: RegionId) -> NodeId {
        let path = Path::new(parent, region);
        let node = *self.by_path.entry(path).or_insert_with(|| {
            self.nodes.push(Node {
                parent: parent.map(|parent| parent.0),
                region: region.0,
                stats: Stats::default(),
            });
            let node = NodeId::at(self.nodes.len() - 1);
            self.successors.push((path, node));
            node
        });
        self.successors[self.latest.index()] = (path, node);
        node
    }

    /// Counts more calls for `node`.
    #[inline(always)]
    pub fn add(&mut self, node: NodeId, stats: &Stats) {
        self.nodes[node.index()].stats.add(stats);
    }

    /// The sums of `node`, to be corrected.
    pub fn stats_mut(&mut self, node: NodeId) -> &mut Stats {
        &mut self.nodes[node.index()].stats
    }

    /// Counts one more call for `node`. This is [`add`](Self::add) cut down for the inner loop.
    #[inline(always)]
    pub(super) fn add_call(&mut self, node: NodeId, start: i64, end: i64, exclusive_ns: i64) {
        let stats = &mut self.nodes[node.index()].stats;
        let duration = end.wrapping_sub(start);
        // Few calls set a record.
        if duration > stats.max_ns
            || duration < stats.min_ns
            || start < stats.first_start
            || stats.calls == 0
        {
            stats.widen(start, duration);
        }
        stats.calls += 1;
        stats.total_ns = stats.total_ns.saturating_add(duration);
        // One thread's exclusive times never overlap, so their sum is within its lifetime.
        stats.exclusive_ns = stats.exclusive_ns.wrapping_add(exclusive_ns);
        // A thread's calls are counted as they end.
        stats.last_end = end;
    }

    /// Adds another tree's nodes, renumbering their regions, and returns where each one went.
    ///
    /// A node without calls (one that never ended, say) is left out: its children move up to
    /// its parent, which is also what is returned for it.
    pub fn merge(
        &mut self,
        nodes: &[Node],
        region: impl Fn(RegionId) -> RegionId,
    ) -> Vec<Option<NodeId>> {
        let mut moved: Vec<Option<NodeId>> = Vec::with_capacity(nodes.len());
        for node in nodes {
            let parent = node.parent().and_then(|parent| moved[parent.index()]);
            moved.push(if node.stats.calls == 0 {
                parent
            } else {
                let target = self.child(parent, region(node.region()));
                self.add(target, &node.stats);
                Some(target)
            });
        }
        moved
    }

    /// This tree without the nodes that have no calls.
    #[must_use]
    pub fn pruned(&self) -> Self {
        let mut tree = Self::default();
        tree.merge(&self.nodes, |region| region);
        tree
    }

    /// The calls of each region that has any, over all its paths, in order of region.
    pub fn by_region(&self) -> Vec<(RegionId, Stats)> {
        let mut regions = FxHashMap::<RegionId, Stats>::default();
        for node in self.nodes.iter().filter(|node| node.stats.calls > 0) {
            regions.entry(node.region()).or_default().add(&node.stats);
        }
        let mut regions = Vec::from_iter(regions);
        regions.sort_unstable_by_key(|&(region, _)| region);
        regions
    }

    /// Forgets the calls and keeps the paths.
    pub fn clear_stats(&mut self) {
        self.nodes
            .iter_mut()
            .for_each(|node| node.stats = Stats::default());
    }
}
