//! Chooses the regions and call paths that fit in a report, and numbers them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RegionId};
use scope_trace::table::units::count;
use scope_trace::tree::{CallTree, Node, Stats};

use super::figures::CallPath;
use crate::analysis::counters::{CounterColumns, Counters, rekeyed};
use crate::analysis::findings::{Finding, Subject, shown};
use crate::analysis::numbers::Row;
use crate::analysis::profile::depth_first;

const MOST_REGIONS: usize = 3000;
const MOST_PATHS: usize = 10_000;
pub const MOST_DEPTHS: usize = 200;

pub struct Selection {
    /// The run's regions that are in the report, by own time, the largest first.
    pub regions: Vec<Row>,
    /// One team's tree after another.
    pub paths: Vec<CallPath>,
    pub counter_titles: Vec<String>,
    /// Says what was left out, if anything.
    pub notice: Option<String>,
    region_numbers: FxHashMap<RegionId, usize>,
    /// By node of the profile, that of the tree without the regions that are left out.
    moved: Vec<Option<NodeId>>,
    /// By team and node of that tree.
    path_numbers: FxHashMap<(usize, NodeId), usize>,
}

impl Selection {
    pub fn new(subject: &Subject, findings: &[Finding]) -> Self {
        Self::of_regions(subject, choose_regions(subject, findings))
    }

    /// The same regions under the same numbers, in another tree of the same run.
    pub fn in_other_tree(&self, subject: &Subject) -> Self {
        let rows = FxHashMap::from_iter(subject.regions.iter().map(|row| (row.key, *row)));
        let regions = self
            .regions
            .iter()
            .map(|row| *rows.get(&row.key).unwrap_or(row));
        Self::of_regions(subject, regions.collect())
    }

    fn of_regions(subject: &Subject, regions: Vec<Row>) -> Self {
        let region_numbers: FxHashMap<_, _> = regions.iter().map(|row| row.key).zip(0..).collect();

        // Without the other regions, their callees move up to the nearest caller that is left.
        let mut nodes = subject.profile.nodes().to_vec();
        for node in nodes
            .iter_mut()
            .filter(|node| !region_numbers.contains_key(&node.region()))
        {
            node.stats = Stats::default();
        }
        let mut tree = CallTree::default();
        let moved = tree.merge(&nodes, |region| region);
        let kept =
            |node: NodeId| moved[node.index()].filter(|_| nodes[node.index()].stats.calls > 0);

        // One forest, in which a path is there once for each team that took it.
        let (mut rows, mut forest) = (Vec::new(), Vec::new());
        let counters = Counters::new(subject.run, subject.profile);
        let (columns, mut counted) = (CounterColumns::of(&counters), Vec::new());
        for team in 0..subject.numbers.teams.len() {
            counted.push(rekeyed(
                counters.paths_of_team(&subject.numbers, team),
                kept,
            ));
            let (first, own) = (rows.len(), subject.numbers.paths_by(team, kept));
            let place =
                |node| Some((first + own.binary_search_by_key(&node, |it| it.key).ok()?) as u32);
            let nodes = own.iter().map(|row| tree.nodes()[row.key.index()]);
            forest.extend(
                nodes.map(|node| Node::new(node.parent().and_then(place), node.region, node.stats)),
            );
            rows.extend(own);
        }

        let row = |index: NodeId| &rows[index.index()];
        let rating = |index: NodeId| (Reverse(row(index).total.whole_ns()), index);
        let mut order = depth_first(&forest, |index| (row(index).total.team, rating(index)));
        order.retain(|&(_, depth)| depth < MOST_DEPTHS);
        let mut ranking = Vec::from_iter(order.iter().map(|&(index, _)| rating(index)));
        ranking.sort_unstable();
        let first_left_out = ranking.get(MOST_PATHS);

        let (mut paths, mut path_numbers) = (Vec::new(), FxHashMap::default());
        for (index, _) in order {
            let (node, team) = (&forest[index.index()], row(index).total.team);
            let parent = node
                .parent()
                .map(|it| path_numbers.get(&(team, row(it).key)).copied());
            if parent == Some(None) || first_left_out.is_some_and(|&limit| rating(index) >= limit) {
                continue;
            }
            path_numbers.insert((team, row(index).key), paths.len());
            paths.push(CallPath {
                region: region_numbers[&node.region()],
                parent: parent.flatten(),
                team,
                figures: row(index).into(),
                counts: columns.cells(counted[team].get(&row(index).key)),
            });
        }

        let notice = (regions.len() < subject.regions.len() || paths.len() < rows.len()).then(|| {
            format!(
                "Shown are the {} costliest call paths, at most {MOST_DEPTHS} deep, of {} of the {} regions. \
                 “{} inspect” lists them all.",
                count(paths.len() as u64),
                count(regions.len() as u64),
                count(subject.regions.len() as u64),
                crate::name::command(),
            )
        });
        Self {
            regions,
            paths,
            counter_titles: columns.titles().iter().map(|it| shown(it)).collect(),
            notice,
            region_numbers,
            moved,
            path_numbers,
        }
    }

    /// The report's number for one of the run's regions.
    pub fn region(&self, region: RegionId) -> Option<usize> {
        self.region_numbers.get(&region).copied()
    }

    /// The report's number for a node of the profile in one team, if the node itself is shown.
    pub fn own_path(&self, team: usize, node: NodeId, region: RegionId) -> Option<usize> {
        let path = *self.path_numbers.get(&(team, self.moved[node.index()]?))?;
        (self.region(region) == Some(self.paths[path].region)).then_some(path)
    }

    /// The report's number for a node of the profile, in the team that spent the most there. For a
    /// region that is left out, it is that of its caller.
    pub fn path(&self, node: NodeId) -> Option<usize> {
        let node = self.moved[node.index()]?;
        let paths = self.path_numbers.iter().filter(|((_, it), _)| *it == node);
        let paths = paths.map(|(_, &path)| path);
        paths.min_by_key(|&path| (Reverse(self.paths[path].figures.total), path))
    }
}

/// The callers near the root matter as much as the leaves, so regions are chosen by total time.
fn choose_regions(subject: &Subject, findings: &[Finding]) -> Vec<Row> {
    let mut regions = subject.regions.clone();
    let is_named = |region: RegionId| findings.iter().any(|it| it.region == Some(region));
    regions.sort_by_cached_key(|row| Reverse((is_named(row.key), row.total.whole_ns())));
    regions.truncate(MOST_REGIONS);
    regions.sort_by(|a, b| b.own.ns.total_cmp(&a.own.ns).then(a.key.cmp(&b.key)));
    regions
}
