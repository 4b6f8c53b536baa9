//! The call paths of the regions, continued into the functions that were sampled inside them.
//!
//! A stack reaches from `main` to the sample, but a region begins part of the way down. So below a
//! region only the frames from its own function on are shown: `step > solve > sweep > exp`, and not
//! `step > solve > main > step > solve > sweep > exp`. Where that function cannot be told, as
//! without debug information, the whole stack is.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use scope_trace::Location;
use scope_trace::ids::{FunctionId, NodeId, RegionId};

use super::model::{Count, Samples};
use super::stacks::{Frame, StackId, Stacks};
use super::tally::Tally;
use crate::analysis::numbers::View;
use crate::analysis::profile::Profile;
use crate::run::Run;

/// A region's call path, or a function below one or outside them all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Branch {
    /// Less than its own index.
    pub parent: Option<usize>,
    pub label: Label,
    /// The samples here and in no branch below.
    pub own: Tally,
    pub total: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    Region(RegionId),
    Function(FunctionId),
}

impl Samples {
    /// The tree of the counts that `keep` accepts. It begins with all the profile's nodes, each at
    /// its own index, whether they have samples or not.
    pub(crate) fn tree(
        &self,
        run: &Run,
        profile: &Profile,
        keep: impl Fn(&Count) -> bool,
    ) -> Vec<Branch> {
        let regions = profile.nodes().iter().map(|node| {
            Branch::new(
                node.parent().map(NodeId::index),
                Label::Region(node.region()),
            )
        });
        let mut grower = Grower {
            run,
            stacks: &self.stacks,
            branches: regions.collect(),
            children: FxHashMap::default(),
            placed: FxHashMap::default(),
        };
        for count in self.kept(keep) {
            if let Some(branch) = grower.place(count, count.region(profile)) {
                grower.branches[branch].own += count.tally;
            }
        }
        let mut branches = grower.branches;
        for index in (0..branches.len()).rev() {
            let Branch { parent, own, .. } = branches[index];
            branches[index].total += own;
            let total = branches[index].total;
            if let Some(parent) = parent {
                branches[parent].total += total;
            }
        }
        branches
    }

    /// The branches to show, each with its depth and followed by its children. With a `name`, they
    /// are those of that region or function, all below them, and the way to them.
    pub(crate) fn shown_tree(
        &self,
        run: &Run,
        profile: &Profile,
        view: &View,
        name: Option<&str>,
    ) -> Vec<(Branch, usize)> {
        let branches = self.tree(run, profile, |_| true);
        let mut is_kept = Vec::<bool>::with_capacity(branches.len());
        for branch in &branches {
            let is_named = name.is_none_or(|name| is_same_name(name, branch.label.name(run)));
            is_kept.push(is_named || branch.parent.is_some_and(|parent| is_kept[parent]));
        }
        for (index, branch) in branches.iter().enumerate().rev() {
            if let Some(parent) = branch.parent {
                is_kept[parent] |= is_kept[index] && branch.total.samples > 0;
            }
        }
        let mut rows = Branch::depth_first(&branches);
        rows.retain(|&(at, depth)| {
            let total = branches[at].total;
            let is_large = total.share(self.all) >= view.min_share.unwrap_or(0.0);
            let is_high = view.depth.is_none_or(|levels| depth < levels as usize);
            is_kept[at] && total.samples > 0 && is_large && is_high
        });
        // The sort is stable, so a caller comes before its callees and is kept if they are.
        let mut largest = Vec::from_iter(0..rows.len());
        largest.sort_by_key(|&row| Reverse(branches[rows[row].0].total));
        largest.truncate(view.top.unwrap_or(usize::MAX));
        largest.sort_unstable();
        Vec::from_iter(
            largest
                .iter()
                .map(|&row| (branches[rows[row].0], rows[row].1)),
        )
    }
}

impl Label {
    pub(crate) fn name(self, run: &Run) -> &str {
        match self {
            Self::Region(region) => run.name_of(region),
            Self::Function(function) => &run.names().function(function).name,
        }
    }
}

impl Branch {
    fn new(parent: Option<usize>, label: Label) -> Self {
        Self {
            parent,
            label,
            own: Tally::default(),
            total: Tally::default(),
        }
    }

    /// The index and depth of each of `branches`, followed by its children, the largest first.
    pub(crate) fn depth_first(branches: &[Self]) -> Vec<(usize, usize)> {
        let mut sorted = Vec::from_iter(0..branches.len());
        sorted.sort_by_key(|&at| (branches[at].parent, Reverse(branches[at].total)));
        let children = |of: Option<usize>, depth: usize| {
            let rest = &sorted[sorted.partition_point(|&at| branches[at].parent < of)..];
            let children = &rest[..rest.partition_point(|&at| branches[at].parent == of)];
            children.iter().rev().map(move |&at| (at, depth))
        };
        let (mut order, mut pending) = (Vec::new(), Vec::from_iter(children(None, 0)));
        while let Some((at, depth)) = pending.pop() {
            order.push((at, depth));
            pending.extend(children(Some(at), depth + 1));
        }
        order
    }
}

struct Grower<'a> {
    run: &'a Run,
    stacks: &'a Stacks,
    branches: Vec<Branch>,
    children: FxHashMap<(Option<usize>, FunctionId), usize>,
    /// The branch of each frame that has been seen in a node, so that none is walked twice.
    placed: FxHashMap<(Option<NodeId>, StackId), Option<usize>>,
}

impl Grower<'_> {
    fn place(&mut self, count: &Count, region: Option<RegionId>) -> Option<usize> {
        let mut branch = count.node.map(NodeId::index);
        let mut new = Vec::new();
        for (stack, frame) in self.stacks.outwards(count.stack) {
            if let Some(&known) = self.placed.get(&(count.node, stack)) {
                branch = known;
                break;
            }
            let name = &self.run.names().function(frame.function).name;
            if region.is_some_and(|region| is_same_name(self.run.name_of(region), name)) {
                break;
            }
            new.push((stack, frame.function));
            let location = region.and_then(|region| self.run.location_of(region));
            if location.is_some_and(|location| self.is_inside(frame, location)) {
                break;
            }
        }
        for (stack, function) in new.into_iter().rev() {
            let child = self.children.entry((branch, function)).or_insert_with(|| {
                (self.branches).push(Branch::new(branch, Label::Function(function)));
                self.branches.len() - 1
            });
            branch = Some(*child);
            self.placed.insert((count.node, stack), branch);
        }
        branch
    }

    /// Whether a frame's function is the one in which a region is written.
    fn is_inside(&self, frame: &Frame, region: &Location) -> bool {
        let (Some(line), Some(first)) = (frame.line, region.line) else {
            return false;
        };
        let start = self.run.names().function(frame.function).declared;
        let spans_region = start.is_some_and(|it| it.line <= first) && first <= line.line;
        let is_in_region = (first..=region.end_line.unwrap_or(0)).contains(&line.line);
        // The two paths can be relative to different directories.
        let [one, other] =
            [self.run.names().file(line.file), &region.file].map(std::path::Path::new);
        (spans_region || is_in_region) && one.file_name() == other.file_name()
    }
}

/// Whether a region is named after a function, which then needs no branch of its own.
fn is_same_name(region: &str, function: &str) -> bool {
    let outer = function.strip_suffix(region);
    // MPI's routines also go by `PMPI_`.
    outer.is_some_and(|outer| matches!(outer, "" | "P") || outer.ends_with("::"))
}
