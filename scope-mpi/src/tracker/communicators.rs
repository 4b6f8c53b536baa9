//! Gives each communicator a number that is the same on all its ranks, without sending anything.
//!
//! The number is a hash of the parent's, of the members, and of how many communicators with that
//! parent and those members came before. Every member takes part in each of those creations, in
//! the same order, so all count alike.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use scope::internal::count_dropped;
use scope_trace::Message;

use super::handle::Handle;

/// Who is in a communicator.
#[derive(Clone)]
pub struct Members {
    /// The world rank of each rank that a call can name: in an intercommunicator, the remote ones.
    pub peers: Rc<[i32]>,
    /// The same on both sides of an intercommunicator.
    digest: u64,
}

impl Members {
    /// From the world ranks of both groups. Only an intercommunicator has a `remote` one.
    pub fn new(local: Vec<i32>, remote: Vec<i32>) -> Self {
        Self {
            digest: digest(&local).wrapping_add(digest(&remote)),
            peers: if remote.is_empty() { local } else { remote }.into(),
        }
    }
}

pub struct Communicator {
    pub id: u64,
    /// That of the one which it was made from, or 0.
    pub parent: u64,
    pub members: Members,
    /// What the program or MPI calls it, or nothing.
    pub name: Box<str>,
    /// The count of `fresh_starts` when its name and members were last logged.
    pub described_at: u64,
    /// How many collective operations it has begun.
    pub collectives: u64,
    /// The world ranks that send to this one in a neighbourhood collective, once there was one.
    pub sources: Option<Rc<[i32]>>,
}

impl Communicator {
    #[inline(always)]
    pub fn world_rank(&self, rank: i32) -> i32 {
        world_rank(&self.members.peers, rank)
    }
}

/// -1 for no rank, and for a process outside `MPI_COMM_WORLD`.
#[inline(always)]
pub fn world_rank(peers: &[i32], rank: i32) -> i32 {
    let peer = usize::try_from(rank)
        .ok()
        .and_then(|index| peers.get(index));
    peer.map_or(-1, |&peer| peer.max(-1))
}

#[derive(Default)]
pub struct Communicators {
    /// The one that was used last, which most calls use again.
    latest: Option<(Handle, Communicator)>,
    others: FxHashMap<Handle, Communicator>,
    /// By parent and members.
    creations: FxHashMap<(u64, u64), u64>,
}

impl Communicators {
    #[inline(always)]
    pub fn get(&mut self, handle: Handle) -> Option<&mut Communicator> {
        if self.latest.as_ref().is_none_or(|latest| latest.0 != handle) {
            self.switch_to(handle)?;
        }
        self.latest.as_mut().map(|latest| &mut latest.1)
    }

    #[inline(never)]
    fn switch_to(&mut self, handle: Handle) -> Option<()> {
        self.others.try_reserve(1).ok()?;
        let wanted = self.others.remove_entry(&handle)?;
        self.others.extend(self.latest.replace(wanted));
        Some(())
    }

    fn insert(&mut self, handle: Handle, communicator: Communicator) {
        if self.others.try_reserve(2).is_err() {
            return count_dropped();
        }
        self.others.extend(self.latest.take());
        self.others.insert(handle, communicator);
    }

    /// Adds one whose creation was seen. It has no `parent` if its ranks have none in common.
    pub fn create(&mut self, handle: Handle, parent: Option<Handle>, members: Members) {
        let parent = parent
            .and_then(|parent| self.get(parent))
            .map_or(0, |parent| parent.id);
        if self.creations.try_reserve(1).is_err() {
            return count_dropped();
        }
        let count = self.creations.entry((parent, members.digest)).or_default();
        *count += 1;
        let communicator = numbered((parent, *count), members);
        self.insert(handle, communicator);
    }

    pub fn duplicate(&mut self, handle: Handle, parent: Handle) {
        if let Some(members) = self.get(parent).map(|parent| parent.members.clone()) {
            self.create(handle, Some(parent), members);
        }
    }

    /// Adds one that is predefined or was made behind the wrappers' back.
    pub fn adopt(&mut self, handle: Handle, members: Members) {
        self.insert(handle, numbered((0, 0), members));
    }

    pub fn adopt_world(&mut self, handle: Handle, size: i32) {
        let world = numbered((0, 0), Members::new(Vec::from_iter(0..size), Vec::new()));
        self.insert(
            handle,
            Communicator {
                id: Message::WORLD,
                ..world
            },
        );
    }

    pub fn free(&mut self, handle: Handle) {
        let latest = self.latest.take_if(|latest| latest.0 == handle);
        if let Some((_, Communicator { id, members, .. })) =
            latest.or(self.others.remove_entry(&handle))
        {
            // The count of its duplicates, which would otherwise pile up over a long run.
            self.creations.remove(&(id, members.digest));
        }
    }
}

fn numbered(origin: (u64, u64), members: Members) -> Communicator {
    Communicator {
        id: digest(&(origin, members.digest)),
        members,
        name: Box::default(),
        described_at: 0,
        parent: origin.0,
        collectives: 0,
        sources: None,
    }
}

/// This hasher has fixed keys, so every rank gets the same value.
pub fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
