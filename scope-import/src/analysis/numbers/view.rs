//! Chooses and orders the rows of a table.

use std::cmp::Reverse;

use scope_trace::ids::NodeId;
use scope_trace::table::Across;
use scope_trace::tree::Node;

use super::row::Row;
use super::rows::Numbers;
use super::team::Grouping;
use crate::analysis::profile::{Profile, depth_first, with_callers};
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
    /// As `Grouped`, for a run that infers the parents that were not recorded.
    Nested,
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
    fn key<'a, K>(self, row: &Row<K>, name: &'a str) -> (Reverse<i64>, &'a str) {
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
#[derive(Clone, Copy, Debug, Default)]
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
    /// How many of the largest rows a table has.
    pub top: Option<usize>,
    /// The fraction of the run that a row must take.
    pub min_share: Option<f64>,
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

    /// The same view without `top` and `min_share`, if it has either.
    pub(crate) fn uncut(&self) -> Option<Self> {
        (self.top.is_some() || self.min_share.is_some()).then_some(Self {
            top: None,
            min_share: None,
            ..*self
        })
    }

    /// The rows to show, in order. `rows` are by region.
    pub(crate) fn regions(&self, run: &Run, mut rows: Vec<Row>) -> Vec<Row> {
        let shown = rows
            .iter()
            .map(|row| run.shows(row.key).then(|| run.name_of(row.key)));
        let mut is_large = self.largest(&rows, shown, Sort::Own).into_iter();
        rows.retain(|_| is_large.next() == Some(true));
        rows.sort_by_key(|row| {
            self.sort
                .unwrap_or(Sort::Own)
                .key(row, run.name_of(row.key))
        });
        rows
    }

    /// Which of `rows` are large enough, among those that have a name in `candidates`. They are
    /// measured by what they are sorted by, or as `usual` if that is no size.
    fn largest<'a, K>(
        &self,
        rows: &[Row<K>],
        candidates: impl Iterator<Item = Option<&'a str>>,
        usual: Sort,
    ) -> Vec<bool> {
        let size = self
            .sort
            .filter(|sort| !matches!(sort, Sort::Name | Sort::First))
            .unwrap_or(usual);
        let share = |row: &Row<K>| {
            if size == Sort::Own {
                row.own.share
            } else {
                row.total.share
            }
        };
        let candidates =
            rows.iter()
                .zip(candidates)
                .enumerate()
                .filter_map(|(index, (row, name))| {
                    let is_enough = self.min_share.is_none_or(|least| share(row) >= least);
                    is_enough.then_some((size.key(row, name?), index))
                });
        let mut candidates = Vec::from_iter(candidates);
        if let Some(top) = self.top {
            candidates.sort_unstable();
            candidates.truncate(top);
        }
        let mut is_large = vec![false; rows.len()];
        candidates
            .into_iter()
            .for_each(|(_, index)| is_large[index] = true);
        is_large
    }

    /// The rows to show, each with its depth and followed by its children. `rows` are by node.
    pub(crate) fn paths<'a>(
        &self,
        run: &Run,
        profile: &Profile,
        rows: &'a [Row<NodeId>],
    ) -> Vec<(&'a Row<NodeId>, usize)> {
        let place = |node| {
            rows.binary_search_by_key(&node, |row| row.key)
                .ok()
                .map(|place| place as u32)
        };
        let nodes = rows.iter().map(|row| profile.node(row.key));
        let nodes: Vec<_> = nodes
            .map(|node| Node::new(node.parent().and_then(place), node.region, node.stats))
            .collect();

        let sort = self.sort.unwrap_or(Sort::Total);
        let key = |index: NodeId| {
            sort.key(
                &rows[index.index()],
                run.name_of(nodes[index.index()].region()),
            )
        };
        let levels = self.depth.map_or(usize::MAX, |levels| levels as usize);
        let order = depth_first(&nodes, key);
        let mut names = vec![None; nodes.len()];
        for &(index, depth) in &order {
            // A row that is too deep to be shown must take no place in the top.
            let region = nodes[index.index()].region();
            names[index.index()] = (run.shows(region) && (depth < levels || self.top.is_none()))
                .then(|| run.name_of(region));
        }
        let is_wanted = with_callers(&nodes, self.largest(rows, names.into_iter(), Sort::Total));
        order
            .into_iter()
            .filter(|&(index, depth)| is_wanted[index.index()] && depth < levels)
            .map(|(index, depth)| (&rows[index.index()], depth))
            .collect()
    }
}
