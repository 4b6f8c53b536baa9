//! The one tree of all the threads of a rank.

use scope_trace::ids::{NodeId, RegionId, ThreadId};
use scope_trace::tree::CallTree;

/// A node of [`Places`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PlaceId(NodeId);

impl PlaceId {
    pub(super) fn index(self) -> usize {
        self.0.index()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// Outside every call of a thread that works for nobody.
    Root(ThreadId),
    Call(RegionId),
    /// The threads that work for the call above.
    Crew,
}

/// Roots and crews go into a [`CallTree`] as regions that no run has.
const CREW: u32 = u32::MAX;
const FIRST_ROOT: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Places {
    tree: CallTree,
    /// The same paths with their calls alone, as they are shown.
    pub paths: CallTree,
    /// By place.
    path_of: Vec<Option<NodeId>>,
}

impl Places {
    pub(super) fn root(&mut self, thread: ThreadId) -> PlaceId {
        self.child(None, RegionId(FIRST_ROOT + thread.0))
    }

    #[inline]
    pub(super) fn call(&mut self, parent: PlaceId, region: RegionId) -> PlaceId {
        self.child(Some(parent), region)
    }

    /// A thread that hands on what it adopted, from outside any call, adds to its own crew.
    pub(super) fn crew(&mut self, parent: PlaceId) -> PlaceId {
        match self.get(parent) {
            Place::Crew => parent,
            _ => self.child(Some(parent), RegionId(CREW)),
        }
    }

    #[inline]
    fn child(&mut self, parent: Option<PlaceId>, region: RegionId) -> PlaceId {
        let place = PlaceId(self.tree.child(parent.map(|it| it.0), region));
        if place.index() == self.path_of.len() {
            let above = parent.and_then(|parent| self.path(parent));
            let path = match self.get(place) {
                Place::Call(region) => Some(self.paths.child(above, region)),
                _ => above,
            };
            self.path_of.push(path);
        }
        place
    }

    #[inline]
    pub(super) fn get(&self, place: PlaceId) -> Place {
        match self.tree.nodes()[place.index()].region {
            CREW => Place::Crew,
            root @ FIRST_ROOT.. => Place::Root(ThreadId(root - FIRST_ROOT)),
            region => Place::Call(RegionId(region)),
        }
    }

    pub(super) fn parent(&self, place: PlaceId) -> Option<PlaceId> {
        self.tree.nodes()[place.index()].parent().map(PlaceId)
    }

    /// Its node in [`paths`](Self::paths), which a crew shares with its call. A root has none.
    #[inline]
    pub(super) fn path(&self, place: PlaceId) -> Option<NodeId> {
        self.path_of[place.index()]
    }

    /// Parents come before their children.
    pub(super) fn ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.path_of.len()).map(|index| PlaceId(NodeId::at(index)))
    }
}
