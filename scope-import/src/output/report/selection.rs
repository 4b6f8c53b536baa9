//! Chooses the regions and call paths that fit in a report, and numbers them.

use rustc_hash::FxHashMap;
use scope_trace::table::units::count;
use scope_trace::tree::{CallTree, Stats};

use super::data::CallPath;
use crate::analysis::findings::{Finding, Subject};
use crate::analysis::profile::{depth_first, sums};

const MOST_REGIONS: usize = 3000;
const MOST_PATHS: usize = 10_000;
const MOST_DEPTHS: usize = 200;

pub struct Selection {
    /// The run's regions that are in the report, by own time, the largest first.
    pub regions: Vec<(u32, Stats)>,
    pub paths: Vec<CallPath>,
    /// Says what was left out, if anything.
    pub notice: Option<String>,
    region_numbers: FxHashMap<u32, usize>,
    /// By node of the profile: its path, or for a hidden region that of its caller.
    path_numbers: Vec<Option<usize>>,
}

impl Selection {
    pub fn new(subject: &Subject, findings: &[Finding]) -> Self {
        let regions = choose_regions(subject, findings);
        let region_numbers: FxHashMap<_, _> =
            regions.iter().map(|&(region, _)| region).zip(0..).collect();

        // Without the other regions, their callees move up to the nearest caller that is left.
        let mut nodes = subject.profile.nodes().to_vec();
        for node in nodes
            .iter_mut()
            .filter(|node| !region_numbers.contains_key(&node.region))
        {
            node.stats = Stats::default();
        }
        let mut tree = CallTree::default();
        let moved = tree.merge(&nodes, |region| region);
        let mut highest = vec![0; tree.nodes().len()];
        for rank in &subject.profile.ranks {
            let shares = rank
                .threads
                .iter()
                .flatten()
                .filter(|(node, _)| nodes[*node as usize].stats.calls > 0);
            for (node, stats) in
                sums(shares.filter_map(|&(node, stats)| Some((moved[node as usize]?, stats))))
            {
                highest[node as usize] = stats.total_ns.max(highest[node as usize]);
            }
        }

        let total = |node: u32| std::cmp::Reverse(tree.nodes()[node as usize].stats.total_ns);
        let mut order = depth_first(tree.nodes(), total);
        order.retain(|&(_, depth)| depth < MOST_DEPTHS);
        let mut ranking = Vec::from_iter(order.iter().map(|&(node, _)| (total(node), node)));
        ranking.sort_unstable();
        let first_left_out = ranking.get(MOST_PATHS);

        let mut paths = Vec::new();
        let mut numbers = vec![None; tree.nodes().len()];
        for (index, _) in order {
            let node = &tree.nodes()[index as usize];
            let parent = node.parent.map(|parent| numbers[parent as usize]);
            if parent == Some(None)
                || first_left_out.is_some_and(|&limit| (total(index), index) >= limit)
            {
                continue;
            }
            numbers[index as usize] = Some(paths.len());
            paths.push(CallPath {
                region: region_numbers[&node.region],
                parent: parent.flatten(),
                calls: node.stats.calls as f64 / subject.ranks() as f64,
                total: subject.mean(node.stats.total_ns),
                own: subject.mean(node.stats.exclusive_ns),
                highest: highest[index as usize],
            });
        }

        let notice = (regions.len() < subject.regions.len() || paths.len() < numbers.len()).then(|| {
            format!(
                "Shown are the {} costliest call paths, at most {MOST_DEPTHS} deep, of {} of the {} regions. \
                 “scope-import inspect” lists them all.",
                count(paths.len() as u64),
                count(regions.len() as u64),
                count(subject.regions.len() as u64),
            )
        });
        let path_numbers = moved.iter().map(|&node| numbers[node? as usize]).collect();
        Self {
            regions,
            paths,
            notice,
            region_numbers,
            path_numbers,
        }
    }

    /// The report's number for one of the run's regions.
    pub fn region(&self, region: u32) -> Option<usize> {
        self.region_numbers.get(&region).copied()
    }

    /// The report's number for a node of the profile.
    pub fn path(&self, node: u32) -> Option<usize> {
        self.path_numbers[node as usize]
    }
}

/// The callers near the root matter as much as the leaves, so regions are chosen by total time.
fn choose_regions(subject: &Subject, findings: &[Finding]) -> Vec<(u32, Stats)> {
    let mut regions = subject.regions.clone();
    let is_named = |region: u32| {
        findings
            .iter()
            .any(|finding| finding.region == Some(region))
    };
    regions.sort_by_cached_key(|&(region, stats)| {
        std::cmp::Reverse((is_named(region), stats.total_ns))
    });
    regions.truncate(MOST_REGIONS);
    regions.sort_by_key(|&(region, stats)| (std::cmp::Reverse(stats.exclusive_ns), region));
    regions
}
