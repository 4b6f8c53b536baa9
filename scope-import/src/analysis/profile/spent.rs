//! Divides the time of a whole tree among its nodes, as a flame graph needs it.

use rustc_hash::FxHashMap;
use scope_trace::ids::NodeId;

use super::paths::Profile;

/// The time of a node that is in none below it, summed over ranks and over the threads that have
/// trees of their own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    /// A crew counts with its mean.
    pub own_ns: i64,
    /// A crew counts with its sum.
    pub own_thread_ns: i64,
    /// What is left of its total: it waited for its crew, and the mean thread of that did not work.
    pub idle_ns: i64,
}

impl Spent {
    fn add(&mut self, own_ns: i64, width: i64) {
        self.own_ns = self.own_ns.saturating_add(own_ns / width);
        self.own_thread_ns = self.own_thread_ns.saturating_add(own_ns);
    }
}

impl Profile {
    /// For each node, what the threads spent there in all.
    pub(crate) fn spent(&self) -> Vec<Spent> {
        let mut spent = vec![Spent::default(); self.nodes().len()];
        for rank in &self.ranks {
            for (node, stats) in rank
                .threads
                .iter()
                .flatten()
                .filter(|_| rank.linked.is_none())
            {
                spent[node.index()].add(stats.exclusive_ns, 1);
            }
            let Some(linked) = &rank.linked else { continue };
            let mut rest = FxHashMap::<NodeId, i64>::default();
            for work in linked.work() {
                let width = linked.crew(work.crew).width as i64;
                spent[work.node.index()].add(work.own_ns, width);
                let sum = rest.entry(work.node).or_default();
                *sum = sum.saturating_add(work.total_ns.saturating_sub(work.own_ns) / width);
                if let Some(parent) = self.node(work.node).parent() {
                    let sum = rest.entry(parent).or_default();
                    *sum = sum.saturating_sub(work.total_ns / width);
                }
            }
            for work in linked.work().iter().filter(|work| work.waited_ns > 0) {
                let sum = &mut spent[work.node.index()].idle_ns;
                *sum = sum.saturating_add(rest.remove(&work.node).unwrap_or(0).max(0));
            }
        }
        spent
    }
}
