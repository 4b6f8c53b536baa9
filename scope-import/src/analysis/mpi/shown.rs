//! Finds what was learnt about the whole job in the ranks that are shown.
//!
//! A wait can be caused by a rank that `--ranks` hides, so the analysis reads them all. The tables
//! are about the chosen ranks, which are a run of their own, with a call tree of their own.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RegionId};

use super::calls::{SpotSums, ThreadCalls};
use super::events::Spot;
use super::parties::{Parties, Party};
use crate::analysis::numbers::{Numbers, Time};
use crate::analysis::profile::Profile;
use crate::run::Run;

pub(super) struct Shown<'a> {
    pub parties: &'a Parties,
    pub threads: &'a BTreeMap<Party, ThreadCalls>,
    /// The whole job and its profile.
    pub job: &'a Run,
    pub profile: &'a Profile,
    /// Of the chosen ranks.
    pub numbers: &'a Numbers<'a>,
    /// By node of the job's profile.
    nodes: Vec<Option<NodeId>>,
}

impl<'a> Shown<'a> {
    pub(super) fn new(
        (parties, threads): (&'a Parties, &'a BTreeMap<Party, ThreadCalls>),
        (job, profile): (&'a Run, &'a Profile),
        numbers: &'a Numbers<'a>,
    ) -> Self {
        let shown = numbers.profile.node_ids().map(|id| {
            let node = numbers.profile.node(id);
            ((node.parent(), numbers.run.name_of(node.region())), id)
        });
        let (shown, mut nodes) = (FxHashMap::from_iter(shown), Vec::<Option<NodeId>>::new());
        for node in profile.nodes() {
            let find = |parent| shown.get(&(parent, job.name_of(node.region()))).copied();
            nodes.push(match node.parent() {
                Some(parent) => nodes[parent.index()].and_then(|parent| find(Some(parent))),
                None => find(None),
            });
        }
        Self {
            parties,
            threads,
            job,
            profile,
            numbers,
            nodes,
        }
    }

    pub(super) fn has(&self, party: Party) -> bool {
        let rank = self.parties.rank(party);
        self.numbers.run.find_rank(rank).is_some()
    }

    /// Where a node of a thread's own tree is in the job's profile.
    pub(super) fn in_job(&self, party: Party, node: NodeId) -> Option<NodeId> {
        let (rank, thread) = (self.parties.rank(party), self.parties.thread(party));
        let rank = self.job.ranks().partition_point(|it| it.id() < rank);
        *self.profile.ranks[rank].nodes[thread.index()].get(node.index())?
    }

    pub(super) fn spot(&self, party: Party, spot: Spot) -> &SpotSums {
        &self.threads[&party].spots[spot.0 as usize]
    }

    /// The job's region for the routine that is called at a spot.
    pub(super) fn routine(&self, party: Party, spot: Spot) -> Option<RegionId> {
        let node = self.in_job(party, self.spot(party, spot).node)?;
        Some(self.profile.node(node).region())
    }

    /// Where a thread's node is in the profile that is shown, if the thread is shown.
    pub(super) fn node(&self, party: Party, node: NodeId) -> Option<NodeId> {
        let node = self.in_job(party, node).filter(|_| self.has(party))?;
        self.nodes[node.index()]
    }

    /// The names on the way to a shown node.
    pub(super) fn path(&self, node: NodeId) -> Vec<String> {
        let Numbers { run, profile, .. } = self.numbers;
        let outwards = profile.outwards(node);
        let mut names = Vec::from_iter(outwards.map(|it| run.name_of(it.region()).to_owned()));
        names.reverse();
        names
    }

    /// Times by thread, as the time of a row.
    pub(super) fn time(&self, ns: &FxHashMap<Party, i64>) -> Time {
        self.numbers.time(|rank, thread| {
            let rank = self.numbers.run.ranks()[rank].id();
            ns.get(&self.parties.find(rank, thread)?).copied()
        })
    }
}
