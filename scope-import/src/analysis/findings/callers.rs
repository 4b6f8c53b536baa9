//! Says under which caller a region spends its own time.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::ids::{NodeId, RegionId};
use scope_trace::table::units::{count, percent};

use super::subject::Subject;
use crate::analysis::numbers::Row;

/// A sentence about the caller that leads to the most of it, by however many call paths. `None` if
/// the region has no caller.
pub fn describe(subject: &Subject, region: &Row) -> Option<String> {
    let nodes = subject.profile.nodes();
    let region_of = |node: NodeId| nodes[node.index()].region();
    let is_of_region = |node: NodeId| (region_of(node) == region.key).then_some(node);
    let paths = subject.numbers.paths_by(region.own.team, is_of_region);

    let direct = nearest(subject, |other| other != region.key);
    let mut by_caller = BTreeMap::<RegionId, f64>::new();
    for path in &paths {
        if let Some(caller) = direct[path.key.index()] {
            *by_caller.entry(region_of(caller)).or_default() += path.own.ns;
        }
    }
    let (caller, _) = by_caller.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;

    // The caller may also be further up on other paths.
    let above = nearest(subject, |other| other == caller);
    let under = Vec::from_iter(paths.iter().filter(|it| above[it.key.index()].is_some()));
    let part = match under.iter().map(|path| path.own.ns).sum() {
        _ if under.len() == paths.len() => "All".to_owned(),
        part => percent(part, region.own.ns),
    };

    // The caller's own callers are named as far as all those paths agree on them.
    let calls = BTreeSet::from_iter(under.iter().filter_map(|path| above[path.key.index()]));
    let levels = std::iter::successors(Some(calls), |level| {
        let parents = level.iter().map(|&node| nodes[node.index()].parent());
        parents.collect()
    });
    let chain = subject.chain(levels.map_while(|level| {
        let first = region_of(*level.first()?);
        level
            .iter()
            .all(|&it| region_of(it) == first)
            .then_some(first)
    }));
    Some(match under.len() as u64 {
        1 => format!("{part} of it is under {chain}."),
        paths => format!(
            "{part} of it is under {chain}, by {} call paths.",
            count(paths)
        ),
    })
}

/// For each node, the nearest one above it whose region is wanted.
fn nearest(subject: &Subject, is_wanted: impl Fn(RegionId) -> bool) -> Vec<Option<NodeId>> {
    let nodes = subject.profile.nodes();
    let mut nearest: Vec<Option<NodeId>> = Vec::with_capacity(nodes.len());
    for node in nodes {
        nearest.push(node.parent().and_then(|parent| {
            if is_wanted(nodes[parent.index()].region()) {
                Some(parent)
            } else {
                nearest[parent.index()]
            }
        }));
    }
    nearest
}
