//! What the profile says of each thread of a rank. This needs no single calls.

use std::collections::BTreeMap;

use scope_trace::ids::{NodeId, RegionId};
use scope_trace::openmp::Construct;
use scope_trace::tree::Stats;

use super::names::Constructs;
use crate::analysis::mpi::is_mpi;
use crate::analysis::profile::Profile;
use crate::run::Run;

/// One thread's time. Regions are the outermost parallel ones.
#[derive(Default)]
pub(super) struct ThreadSums {
    /// The calls of the regions that it forked.
    pub forked: BTreeMap<RegionId, Stats>,
    /// Its shares of regions, less its waits in them.
    pub work_ns: BTreeMap<RegionId, i64>,
    pub wait_ns: i64,
    /// The part of its work that is in MPI.
    pub mpi_ns: i64,
    /// Its own time in each of the program's regions, outside parallel ones and MPI.
    pub serial_ns: BTreeMap<RegionId, i64>,
}

impl ThreadSums {
    pub(super) fn parallel_ns(&self) -> i64 {
        sum(self.forked.values().map(|stats| stats.total_ns))
    }

    pub(super) fn all_work_ns(&self) -> i64 {
        sum(self.work_ns.values().copied()).max(0)
    }
}

pub(super) fn sum(times: impl Iterator<Item = i64>) -> i64 {
    times.fold(0, i64::saturating_add)
}

/// Where a call path lies.
#[derive(Clone, Copy)]
enum Position {
    Serial,
    Fork(RegionId),
    Share(RegionId),
    InShare(RegionId),
    /// In a nested region. Its threads are no members, though one of them works for a member.
    Nested,
}

pub(super) struct Positions<'a> {
    run: &'a Run,
    profile: &'a Profile,
    constructs: &'a Constructs,
    by_node: Vec<Position>,
}

impl<'a> Positions<'a> {
    pub(super) fn new(run: &'a Run, profile: &'a Profile, constructs: &'a Constructs) -> Self {
        // In a summary, a worker's share has no parent to tell whether its region is nested.
        let mut is_outermost = vec![false; run.regions().len()];
        let mut is_inside = Vec::<bool>::new();
        for node in profile.nodes() {
            let construct = constructs.get(node.region());
            let is_nested = node.parent().is_some_and(|it| is_inside[it.index()]);
            if let (Some((Construct::Parallel, region)), false) = (construct, is_nested) {
                is_outermost[region.index()] = true;
            }
            is_inside.push(is_nested || matches!(construct, Some((Construct::Work, _))));
        }
        let mut by_node = Vec::<Position>::new();
        for node in profile.nodes() {
            let outer = node
                .parent()
                .map_or(Position::Serial, |it| by_node[it.index()]);
            by_node.push(match (outer, constructs.get(node.region())) {
                (Position::Serial, Some((Construct::Parallel, region))) => Position::Fork(region),
                (Position::Serial | Position::Fork(_), Some((Construct::Work, region))) => {
                    match is_outermost[region.index()] {
                        true => Position::Share(region),
                        false => Position::Nested,
                    }
                }
                (Position::Serial, _) => Position::Serial,
                (Position::Nested | Position::Fork(_), _) | (_, Some((Construct::Parallel, _))) => {
                    Position::Nested
                }
                (Position::Share(region) | Position::InShare(region), _) => {
                    Position::InShare(region)
                }
            });
        }
        Self {
            run,
            profile,
            constructs,
            by_node,
        }
    }

    /// Adds up a thread's `calls`.
    pub(super) fn sums(&self, calls: impl Iterator<Item = (NodeId, Stats)>) -> ThreadSums {
        let add = |to: &mut i64, ns: i64| *to = to.saturating_add(ns);
        let mut sums = ThreadSums::default();
        for (node, stats) in calls.filter(|(_, stats)| stats.calls > 0) {
            let (region, own_ns) = (self.profile.node(node).region(), stats.exclusive_ns);
            let is_wait = (self.constructs.get(region)).is_some_and(|it| it.0.is_wait());
            let is_mpi = is_mpi(self.run.name_of(region));
            match self.by_node[node.index()] {
                Position::Serial if is_mpi => {}
                Position::Serial => add(sums.serial_ns.entry(region).or_default(), own_ns),
                Position::Fork(parallel) => sums.forked.entry(parallel).or_default().add(&stats),
                Position::Share(parallel) => {
                    add(sums.work_ns.entry(parallel).or_default(), stats.total_ns);
                }
                Position::InShare(parallel) if is_wait => {
                    add(
                        sums.work_ns.entry(parallel).or_default(),
                        own_ns.saturating_neg(),
                    );
                    add(&mut sums.wait_ns, own_ns);
                }
                Position::InShare(_) if is_mpi && self.run.location_of(region).is_none() => {
                    add(&mut sums.mpi_ns, own_ns);
                }
                Position::InShare(_) | Position::Nested => {}
            }
        }
        sums
    }
}
