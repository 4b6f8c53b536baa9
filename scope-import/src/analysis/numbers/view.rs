//! Chooses and orders the rows of a table.

use std::cmp::Reverse;

use scope_trace::table::Across;
use scope_trace::tree::Node;

use super::row::Row;
use super::rows::Numbers;
use super::team::Grouping;
use crate::analysis::profile::{Profile, depth_first, kept_paths};
use crate::run::Run;

/// Which threads share a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Threads {
    /// Those of a team.
    #[default]
    Grouped,
    /// Each thread and its like on the other ranks.
    Each,
    /// All of them. Its times are still those of teams.
    Merged,
}

/// What rows are ordered by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Total,
    Own,
    Calls,
    /// The mean duration of a call.
    Mean,
    /// The longest call.
    Max,
    Name,
    /// The time of the first call.
    First,
}

impl Sort {
    /// Ascending in the order that is asked for, and by name on a tie.
    fn key<'a>(self, row: &Row, name: &'a str) -> (Reverse<i64>, &'a str) {
        // Numbers that are not negative are in the same order as their bits.
        let bits = |value: f64| value.max(0.0).to_bits() as i64;
        let value = match self {
            Self::Total => bits(row.total.ns),
            Self::Own => bits(row.own.ns),
            Self::Calls => bits(row.calls),
            Self::Mean => bits(row.per_call_ns()),
            Self::Max => row.sum.max_ns,
            Self::First => row.sum.first_start.saturating_neg(),
            Self::Name => 0,
        };
        (Reverse(value), name)
    }
}

/// What is `None` depends on the table.
#[derive(Debug, Default)]
pub(crate) struct View {
    /// One row for each region, instead of one for each call path.
    pub is_flat: bool,
    /// Whether the slowest steps get a table too.
    pub lists_steps: bool,
    pub across: Across,
    pub sort: Option<Sort>,
    /// How many levels of a tree to show.
    pub depth: Option<u32>,
    pub threads: Threads,
}

impl View {
    /// The figures for its table. One of regions does not depend on which threads share a tree.
    pub(crate) fn numbers<'a>(&self, run: &'a Run, profile: &'a Profile) -> Numbers<'a> {
        let grouping = match self.threads {
            Threads::Each if !self.is_flat => Grouping::Each,
            _ => Grouping::Pools,
        };
        Numbers::with(run, profile, grouping, self.across)
    }

    /// The rows to show, in order. `rows` are by region.
    pub(crate) fn regions(&self, run: &Run, mut rows: Vec<Row>) -> Vec<Row> {
        rows.retain(|row| run.shows(row.key));
        rows.sort_by_key(|row| self.sort.unwrap_or(Sort::Own).key(row, run.name(row.key)));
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
        let key = |index: u32| {
            sort.key(
                &rows[index as usize],
                run.name(nodes[index as usize].region),
            )
        };
        let levels = self.depth.map_or(usize::MAX, |levels| levels as usize);
        depth_first(&nodes, key)
            .into_iter()
            .filter(|&(index, depth)| is_wanted[index as usize] && depth < levels)
            .map(|(index, depth)| (&rows[index as usize], depth))
            .collect()
    }
}
