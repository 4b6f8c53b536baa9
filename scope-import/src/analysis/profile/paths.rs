//! The call tree of a whole run, and each thread's share in it.

use rustc_hash::FxHashMap;
use scope_trace::tree::{CallTree, Node, Stats};

use crate::analysis::pass::{self, Analysis};
use crate::error::Result;
use crate::run::Run;

/// What the calls of a run add up to.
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
    pub threads: Vec<Vec<(u32, Stats)>>,
    /// For each thread, where each node of its own tree is in the run's. Visitors see the former.
    pub nodes: Vec<Vec<Option<u32>>>,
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
        let mut profile = Profile::default();
        pass::read(self, analysis, |trees| {
            let mut rank = RankProfile::default();
            for own in trees {
                let nodes = profile.tree.merge(&own, |region| region);
                let shares = own
                    .iter()
                    .zip(&nodes)
                    .filter(|(own, _)| own.stats.calls > 0);
                rank.threads.push(sums(
                    shares.filter_map(|(own, &node)| Some((node?, own.stats))),
                ));
                rank.nodes.push(nodes);
            }
            profile.ranks.push(rank);
        })?;
        Ok(profile)
    }
}

impl Profile {
    /// One node for each call path, summed over ranks and threads. Parents precede their children.
    pub fn nodes(&self) -> &[Node] {
        self.tree.nodes()
    }

    /// The calls of each region that has any, over all paths, ranks and threads.
    pub fn regions(&self) -> Vec<(u32, Stats)> {
        self.tree.by_region()
    }

    /// The index and depth of each node, each followed by its children, the costliest first.
    pub fn depth_first(&self) -> Vec<(u32, usize)> {
        self.depth_first_by_key(|node| {
            std::cmp::Reverse(self.nodes()[node as usize].stats.total_ns)
        })
    }

    /// As [`depth_first`](Self::depth_first), with siblings in ascending order of `key`.
    pub(crate) fn depth_first_by_key<K: Ord>(&self, key: impl Fn(u32) -> K) -> Vec<(u32, usize)> {
        depth_first(self.nodes(), key)
    }

    /// A call path, from its last node to its first.
    pub(crate) fn outwards(&self, node: u32) -> impl Iterator<Item = &Node> {
        let at = |node: u32| &self.nodes()[node as usize];
        std::iter::successors(Some(at(node)), move |node| node.parent.map(at))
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
        sums(self.ranks[rank].threads.iter().flatten().copied())
    }

    /// One thread's calls by region. `thread` is an index into [`Rank::threads`](crate::Rank::threads).
    pub fn regions_of_thread(&self, rank: usize, thread: usize) -> Vec<(u32, Stats)> {
        self.by_region(self.ranks[rank].threads[thread].iter())
    }

    /// One thread's calls by index into [`nodes`](Self::nodes).
    pub fn nodes_of_thread(&self, rank: usize, thread: usize) -> Vec<(u32, Stats)> {
        self.ranks[rank].threads[thread].clone()
    }

    fn by_region<'a>(&self, calls: impl Iterator<Item = &'a (u32, Stats)>) -> Vec<(u32, Stats)> {
        sums(calls.map(|&(node, stats)| (self.nodes()[node as usize].region, stats)))
    }
}

/// Orders any tree as [`Profile::depth_first_by_key`] does. It does not recurse, as trees can be deep.
pub(crate) fn depth_first<K: Ord>(nodes: &[Node], key: impl Fn(u32) -> K) -> Vec<(u32, usize)> {
    let parent = |node: u32| nodes[node as usize].parent;
    let mut sorted: Vec<u32> = (0..nodes.len() as u32).collect();
    sorted.sort_by_cached_key(|&node| (parent(node), key(node)));
    let children = |of: Option<u32>| {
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
fn sums(shares: impl IntoIterator<Item = (u32, Stats)>) -> Vec<(u32, Stats)> {
    let mut sums = FxHashMap::<u32, Stats>::default();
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
        if let Some(parent) = node.parent {
            is_kept[parent as usize] |= is_kept[index];
        }
    }
    is_kept
}
