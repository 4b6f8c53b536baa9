//! Chooses and orders the rows of a table.

use scope_trace::table::Across;
use scope_trace::tree::Node;

use super::groups::{Row, Sort, Threads};
use super::paths::{Profile, depth_first, kept_paths};
use crate::run::Run;

/// What is `None` depends on the table.
#[derive(Debug, Default)]
pub(crate) struct View {
    /// One row for each region, instead of one for each call path.
    pub is_flat: bool,
    /// Whether the slowest steps get a table too.
    pub lists_steps: bool,
    pub across: Option<Across>,
    pub sort: Option<Sort>,
    /// How many levels of a tree to show.
    pub depth: Option<u32>,
    pub threads: Threads,
}

impl View {
    /// The rows to show, in order. `rows` are by region.
    pub(crate) fn regions(&self, run: &Run, mut rows: Vec<Row>) -> Vec<Row> {
        rows.retain(|row| run.shows(row.key));
        rows.sort_by_key(|row| row.order(self.sort.unwrap_or(Sort::Own), run.name(row.key)));
        rows
    }

    /// The rows to show, each with its depth and followed by its children. `rows` are by node.
    pub(crate) fn paths<'a>(
        &self,
        run: &Run,
        profile: &Profile,
        rows: &'a [Row],
    ) -> Vec<(&'a Row, usize)> {
        let place = |node| {
            rows.binary_search_by_key(&node, |row| row.key)
                .ok()
                .map(|place| place as u32)
        };
        let nodes = rows.iter().map(|row| profile.nodes()[row.key as usize]);
        let nodes: Vec<_> = nodes
            .map(|node| Node::new(node.parent.and_then(place), node.region, node.stats))
            .collect();

        let is_wanted = kept_paths(run, &nodes);
        let sort = self.sort.unwrap_or(Sort::Total);
        let key =
            |index: u32| rows[index as usize].order(sort, run.name(nodes[index as usize].region));
        let levels = self.depth.map_or(usize::MAX, |levels| levels as usize);
        depth_first(&nodes, key)
            .into_iter()
            .filter(|&(index, depth)| is_wanted[index as usize] && depth < levels)
            .map(|(index, depth)| (&rows[index as usize], depth))
            .collect()
    }
}
