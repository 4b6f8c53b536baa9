//! Says where a thread's calls belong that it made for another thread.

use scope_trace::ids::NodeId;
use scope_trace::tree::{Nesting, Node};
use scope_trace::wire::Wire;

/// Something that a thread did for a parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    /// How many of the thread's calls had begun.
    pub calls_before: u64,
    /// That of the parent, in a tree of all the rank's threads. Nothing is outside every call.
    pub path: Option<NodeId>,
    /// From when to when it worked for the parent in no call. Otherwise, its next call is for it.
    pub helped: Option<(i64, i64)>,
}

impl Wire for Mark {
    fn put(&self, out: &mut Vec<u8>) {
        (self.calls_before, self.path).put(out);
        self.helped.put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let (calls_before, path) = Wire::take(bytes)?;
        Some(Self {
            calls_before,
            path,
            helped: Wire::take(bytes)?,
        })
    }
}

/// Copies the paths of parents into one thread's tree, as they are needed.
pub(super) struct Grafts<'a> {
    paths: &'a [Node],
    copies: rustc_hash::FxHashMap<NodeId, NodeId>,
}

impl<'a> Grafts<'a> {
    pub(super) fn new(paths: &'a [Node]) -> Self {
        let copies = Default::default();
        Self { paths, copies }
    }

    pub(super) fn copy(&mut self, path: Option<NodeId>, nesting: &mut Nesting) -> Option<NodeId> {
        let (mut missing, mut copy) = (Vec::new(), None);
        for node in std::iter::successors(path, |node| self.paths[node.index()].parent()) {
            copy = self.copies.get(&node).copied();
            if copy.is_some() {
                break;
            }
            missing.push(node);
        }
        for node in missing.into_iter().rev() {
            let child = nesting.path(copy, self.paths[node.index()].region());
            self.copies.insert(node, child);
            copy = Some(child);
        }
        copy
    }
}
