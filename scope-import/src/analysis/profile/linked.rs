//! The part of a rank's profile that says who worked for whom.

use scope_trace::ids::{NodeId, ThreadId};
use scope_trace::tree::Stats;

use crate::analysis::links::{Crew, CrewId, ForkDepths, Links, Work};

#[derive(Clone, Debug)]
pub(crate) struct Linked {
    crews: Vec<Crew>,
    /// In order of root, crew and lane, with nodes of the run's tree.
    work: Vec<Work>,
    /// Indices into that, in order of thread and node.
    by_thread: Vec<u32>,
    pub depths: ForkDepths,
}

impl Linked {
    /// `nodes` has the run's node for each of the paths of `links`.
    pub(super) fn new(links: Links, nodes: &[NodeId]) -> Self {
        let linked = Self {
            crews: links.crews,
            work: links.work,
            by_thread: Vec::new(),
            depths: links.depths,
        };
        linked.moved(nodes, |_| true)
    }

    /// With other nodes, and no calls or times on those that do not count.
    pub(super) fn moved(mut self, nodes: &[NodeId], counts: impl Fn(NodeId) -> bool) -> Self {
        for work in &mut self.work {
            if !counts(work.node) {
                (work.stats, work.total_ns) = (Stats::default(), 0);
                (work.own_ns, work.waited_ns) = (0, 0);
            }
            work.node = nodes[work.node.index()];
        }
        self.by_thread = Vec::from_iter(0..self.work.len() as u32);
        let key = |&at: &u32| (self.work[at as usize].thread, self.work[at as usize].node);
        self.by_thread.sort_by_key(key);
        self
    }

    pub(crate) fn crew(&self, id: CrewId) -> &Crew {
        &self.crews[id.0 as usize]
    }

    /// How many threads worked for one call path at most, or 0 if none did for any.
    pub(crate) fn widest(&self) -> usize {
        let adopted = self.crews.iter().filter(|crew| crew.is_adopted);
        adopted.map(|crew| crew.width).max().unwrap_or(0)
    }

    pub(crate) fn work(&self) -> &[Work] {
        &self.work
    }

    /// All that is in the tree of a thread, whoever did it.
    pub(crate) fn for_root(&self, root: ThreadId) -> &[Work] {
        let of = |work: &Work| self.crew(work.crew).root;
        let rest = &self.work[self.work.partition_point(|it| of(it) < root)..];
        &rest[..rest.partition_point(|it| of(it) == root)]
    }

    /// All that a thread did, for whomever.
    pub(crate) fn of_thread(&self, thread: ThreadId) -> impl Iterator<Item = &Work> {
        self.since(thread, NodeId(0))
    }

    /// In whose tree a thread was on a call path.
    pub(crate) fn root(&self, thread: ThreadId, node: NodeId) -> Option<ThreadId> {
        let work = self
            .since(thread, node)
            .next()
            .filter(|it| it.node == node)?;
        Some(self.crew(work.crew).root)
    }

    fn since(&self, thread: ThreadId, node: NodeId) -> impl Iterator<Item = &Work> {
        let work = |&at: &u32| &self.work[at as usize];
        let is_before = |at: &u32| (work(at).thread, work(at).node) < (thread, node);
        let rest = &self.by_thread[self.by_thread.partition_point(is_before)..];
        rest.iter()
            .map(work)
            .take_while(move |it| it.thread == thread)
    }
}
