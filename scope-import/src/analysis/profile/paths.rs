//! The call tree of a whole run, and each thread's share in it.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, ThreadId};
use scope_trace::tree::{CallTree, Node, Stats};

use super::counts::{CountReader, CountsByNode, move_counts};
use super::linked::Linked;
use crate::analysis::pass::{self, Analysis};
use crate::error::Result;
use crate::run::Run;

/// What the calls of a run add up to.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))?;
/// let run = scope_import::Run::open(["cloverleaf/base"])?;
/// let regions = run.profile()?.regions().into_iter();
/// if let Some((region, stats)) = regions.max_by_key(|(_, stats)| stats.exclusive_ns) {
///     println!("{} has the most own time, in {} calls", run.name(region), stats.calls);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(crate) tree: CallTree,
    /// One for each of [`Run::ranks`].
    pub(crate) ranks: Vec<RankProfile>,
}

/// One rank's share in a [`Profile`].
#[derive(Clone, Debug, Default)]
pub(crate) struct RankProfile {
    /// For each of [`Rank::threads`], its calls by node of the run's tree, in order of node.
    pub threads: Vec<Vec<(NodeId, Stats)>>,
    /// For each thread, where each node of its own tree is in the run's. Visitors see the former.
    pub nodes: Vec<Vec<Option<NodeId>>>,
    /// Nothing if each thread has only its own calls in its tree.
    pub linked: Option<Linked>,
    /// For each thread, what its counters counted in each node of the run's tree. Empty without any.
    pub counts: Vec<CountsByNode>,
}

impl RankProfile {
    /// A thread's own time by node, and then the time that it waited there for others.
    pub(crate) fn spent(&self, thread: ThreadId) -> Vec<(NodeId, i64, i64)> {
        let Some(linked) = &self.linked else {
            let shares = self.threads[thread.index()].iter();
            return Vec::from_iter(shares.map(|(node, stats)| (*node, stats.exclusive_ns, 0)));
        };
        let work = linked.of_thread(thread);
        let mut spent = Vec::from_iter(work.map(|it| (it.node, it.own_ns, it.waited_ns)));
        spent.dedup_by(|more, sum| {
            if more.0 == sum.0 {
                *sum = (
                    sum.0,
                    sum.1.saturating_add(more.1),
                    sum.2.saturating_add(more.2),
                );
            }
            more.0 == sum.0
        });
        spent
    }

    /// The thread in whose tree `thread` was, when it was in `node`.
    pub(crate) fn root(&self, thread: ThreadId, node: Option<NodeId>) -> ThreadId {
        let linked = self.linked.as_ref().zip(node);
        (linked.and_then(|(linked, node)| linked.root(thread, node))).unwrap_or(thread)
    }
}

impl Run {
    /// Reads all the calls, on all cores, and adds them up.
    ///
    /// # Errors
    /// If a file can no longer be read, or has changed since the run was opened.
    pub fn profile(&self) -> Result<Profile> {
        self.profile_with(&())
    }

    /// As [`profile`](Self::profile), and feeds `analysis` in the same pass.
    pub(crate) fn profile_with(&self, analysis: &impl Analysis) -> Result<Profile> {
        self.profile_inferring(self.infers_parents, analysis)
    }

    /// The same, whether or not the run itself `infers` parents.
    pub(crate) fn profile_inferring(
        &self,
        infers: bool,
        analysis: &impl Analysis,
    ) -> Result<Profile> {
        let mut profile = Profile::default();
        let counts = CountReader::default();
        pass::read_inferring(self, infers, &(&counts, analysis), |(trees, links)| {
            let mut rank = RankProfile::default();
            if let Some(links) = links {
                let nodes = profile.graft(links.paths());
                rank.linked = Some(Linked::new(links, &nodes));
            }
            for own in trees {
                let nodes = match rank.linked {
                    Some(_) => Vec::from_iter(profile.graft(&own).into_iter().map(Some)),
                    None => profile.tree.merge(&own, |region| region),
                };
                let shares = own
                    .iter()
                    .zip(&nodes)
                    .filter(|(own, _)| own.stats.calls > 0);
                rank.threads.push(sums(
                    shares.filter_map(|(own, &node)| Some((node?, own.stats))),
                ));
                rank.nodes.push(nodes);
            }
            rank.counts = counts.take(&self.ranks()[profile.ranks.len()], &rank.nodes);
            profile.ranks.push(rank);
        })?;
        Ok(profile)
    }
}

impl Profile {
    /// Adds a tree whole, since a node without calls may be another thread's. Returns where each
    /// node went.
    fn graft(&mut self, nodes: &[Node]) -> Vec<NodeId> {
        let mut moved = Vec::<NodeId>::with_capacity(nodes.len());
        for node in nodes {
            let parent = node.parent().map(|parent| moved[parent.index()]);
            let place = self.tree.child(parent, node.region());
            self.tree.add(place, &node.stats);
            moved.push(place);
        }
        moved
    }

    /// How many threads worked for one call path of a rank at most, or 0 if none did for any.
    pub(crate) fn widest_crew(&self) -> usize {
        let linked = self.ranks.iter().flat_map(|rank| &rank.linked);
        linked.map(Linked::widest).max().unwrap_or(0)
    }

    /// One node for each call path, summed over ranks and threads. Parents precede their children.
    pub fn nodes(&self) -> &[Node] {
        self.tree.nodes()
    }

    /// The calls of each region that has any, over all paths, ranks and threads.
    pub fn regions(&self) -> Vec<(u32, Stats)> {
        plain(self.tree.by_region(), |region| region.0)
    }

    /// The index and depth of each node, each followed by its children, the costliest first.
    pub fn depth_first(&self) -> Vec<(u32, usize)> {
        plain(self.costliest_first(), |node| node.0)
    }

    pub(crate) fn costliest_first(&self) -> Vec<(NodeId, usize)> {
        depth_first(self.nodes(), |node| Reverse(self.node(node).stats.total_ns))
    }

    pub(crate) fn node(&self, node: NodeId) -> &Node {
        &self.nodes()[node.index()]
    }

    pub(crate) fn node_ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes().len()).map(NodeId::at)
    }

    /// The completed calls alone, each path named once whether a call on it is open or not. Also
    /// returns where each node went.
    pub(crate) fn of_completed_calls(&self, run: &Run) -> (Self, Vec<NodeId>) {
        let (tree, moved) = run.without_stand_ins(self.nodes());
        let share = |&(node, stats): &(NodeId, Stats)| {
            let is_completed = run.is_recorded(self.node(node).region());
            (
                moved[node.index()],
                if is_completed {
                    stats
                } else {
                    Stats::default()
                },
            )
        };
        let ranks = self.ranks.iter().map(|rank| RankProfile {
            threads: rank
                .threads
                .iter()
                .map(|it| sums(it.iter().map(share)))
                .collect(),
            nodes: Vec::new(),
            linked: (rank.linked.clone())
                .map(|it| it.moved(&moved, |node| run.is_recorded(self.node(node).region()))),
            counts: (rank.counts.iter().cloned())
                .map(|it| move_counts(it, |node| Some(moved[node.index()])))
                .collect(),
        });
        let ranks = ranks.collect();
        (Self { tree, ranks }, moved)
    }

    /// A call path, from its last node to its first.
    pub(crate) fn outwards(&self, node: NodeId) -> impl Iterator<Item = &Node> {
        std::iter::successors(Some(self.node(node)), |node| {
            Some(self.node(node.parent()?))
        })
    }

    /// One rank's calls by region, over all its threads and paths. `rank` is an index into
    /// [`Run::ranks`]. Like the three methods below, it lists what has calls, in order of index,
    /// and panics if there is no such rank or thread.
    ///
    /// This finds the rank that spent longest in a region:
    ///
    /// ```
    /// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))?;
    /// let run = scope_import::Run::open(["cloverleaf/base"])?;
    /// let (profile, step) = (run.profile()?, run.find_region("step"));
    /// let times = run.ranks().iter().enumerate().filter_map(|(index, rank)| {
    ///     let mut regions = profile.regions_of_rank(index).into_iter();
    ///     let (_, stats) = regions.find(|&(region, _)| Some(region) == step)?;
    ///     Some((stats.total_ns, rank.id))
    /// });
    /// let (ns, rank) = times.max().ok_or("no steps")?;
    /// println!("rank {rank} took {ns} ns");
    /// # assert_eq!((ns + 5_000_000) / 10_000_000, 470);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn regions_of_rank(&self, rank: usize) -> Vec<(u32, Stats)> {
        self.by_region(self.ranks[rank].threads.iter().flatten())
    }

    /// One rank's calls by index into [`nodes`](Self::nodes), over all its threads.
    pub fn nodes_of_rank(&self, rank: usize) -> Vec<(u32, Stats)> {
        plain(
            sums(self.ranks[rank].threads.iter().flatten().copied()),
            |node| node.0,
        )
    }

    /// One thread's calls by region. `thread` is an index into [`Rank::threads`](crate::Rank::threads).
    pub fn regions_of_thread(&self, rank: usize, thread: usize) -> Vec<(u32, Stats)> {
        self.by_region(self.ranks[rank].threads[thread].iter())
    }

    /// One thread's calls by index into [`nodes`](Self::nodes).
    pub fn nodes_of_thread(&self, rank: usize, thread: usize) -> Vec<(u32, Stats)> {
        plain(self.ranks[rank].threads[thread].clone(), |node| node.0)
    }

    fn by_region<'a>(&self, calls: impl Iterator<Item = &'a (NodeId, Stats)>) -> Vec<(u32, Stats)> {
        sums(calls.map(|&(node, stats)| (self.node(node).region, stats)))
    }
}

/// The public methods give ids as plain numbers.
fn plain<K, V>(rows: Vec<(K, V)>, number: fn(K) -> u32) -> Vec<(u32, V)> {
    rows.into_iter()
        .map(|(key, value)| (number(key), value))
        .collect()
}

/// Each node of a tree with its depth, followed by its children in ascending order of `key`. It does
/// not recurse, as trees can be deep.
pub(crate) fn depth_first<K: Ord>(
    nodes: &[Node],
    key: impl Fn(NodeId) -> K,
) -> Vec<(NodeId, usize)> {
    let parent = |node: NodeId| nodes[node.index()].parent();
    let mut sorted: Vec<NodeId> = (0..nodes.len()).map(NodeId::at).collect();
    sorted.sort_by_cached_key(|&node| (parent(node), key(node)));
    let children = |of: Option<NodeId>| {
        let rest = &sorted[sorted.partition_point(|&node| parent(node) < of)..];
        &rest[..rest.partition_point(|&node| parent(node) == of)]
    };

    let mut order = Vec::with_capacity(nodes.len());
    let mut pending: Vec<_> = children(None).iter().rev().map(|&root| (root, 0)).collect();
    while let Some((node, depth)) = pending.pop() {
        order.push((node, depth));
        pending.extend(
            children(Some(node))
                .iter()
                .rev()
                .map(|&child| (child, depth + 1)),
        );
    }
    order
}

/// Adds up the statistics that share a key, in order of key.
fn sums<K: Copy + Hash + Ord>(shares: impl IntoIterator<Item = (K, Stats)>) -> Vec<(K, Stats)> {
    let mut sums = FxHashMap::<K, Stats>::default();
    for (key, stats) in shares {
        sums.entry(key).or_default().add(&stats);
    }
    let mut sums = Vec::from_iter(sums);
    sums.sort_unstable_by_key(|&(key, _)| key);
    sums
}

/// Adds to the nodes that are kept those that lead to one.
pub(crate) fn with_callers(nodes: &[Node], mut is_kept: Vec<bool>) -> Vec<bool> {
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent() {
            is_kept[parent.index()] |= is_kept[index];
        }
    }
    is_kept
}
