//! Two runs, call path by call path. A path is the same in both if all its names are.

use std::ops::AddAssign;

use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Difference;
use super::functions::between;
use super::reading::Reading;
use crate::analysis::numbers::Numbers;
use crate::analysis::samples::Tally;

/// The largest paths of either run.
#[derive(Default)]
pub(crate) struct Paths<'a> {
    /// A parent comes before its children.
    pub list: Vec<PathDifference<'a>>,
    pub left_out: usize,
}

/// Its name is that of its differences.
pub(crate) struct PathDifference<'a> {
    pub parent: Option<usize>,
    pub own: Difference<'a>,
    pub total: Difference<'a>,
}

impl<'a> Paths<'a> {
    /// The paths of the regions, each with the times of the team that spent the most there.
    pub(crate) fn of_regions(sides: [Reading<'a>; 2], most: usize) -> Self {
        let mut tree = Tree::<f64>::default();
        for (side, Reading { numbers, .. }) in sides.into_iter().enumerate() {
            let Numbers { run, profile, .. } = *numbers;
            let rows =
                FxHashMap::from_iter(numbers.merged_paths().into_iter().map(|it| (it.key, it)));
            // The callees of a region that is hidden move up to its caller.
            let mut placed = Vec::<Option<usize>>::new();
            for (id, node) in profile.node_ids().zip(profile.nodes()) {
                let parent = node.parent().and_then(|parent| placed[parent.index()]);
                let Some(row) = rows.get(&id).filter(|_| run.shows(node.region())) else {
                    placed.push(parent);
                    continue;
                };
                // As in the table, a call that is still open says nothing of how long it takes.
                let own = Some(row.own.ns).filter(|_| run.is_recorded(node.region()));
                let times = [own.unwrap_or(0.0), row.total.ns];
                placed.push(Some(tree.add(
                    parent,
                    run.name_of(node.region()),
                    side,
                    times,
                )));
            }
        }
        let runs = sides.iter().map(|it| it.numbers.run);
        let throttled = runs.flat_map(|run| run.throttled().map(move |it| run.name_of(it)));
        let throttled = FxHashSet::from_iter(throttled);
        let size = |ns| ns;
        tree.largest(most, size, |name, times| {
            [0, 1].map(|kind| Difference {
                is_throttled: throttled.contains(name),
                ..Difference::measured(name, times.map(|it| Some(it?[kind])))
            })
        })
    }

    /// The sampled stacks, if both runs have them.
    pub(crate) fn of_functions(sides: [Reading<'a>; 2], most: usize) -> Self {
        let [Some(base), Some(candidate)] = sides.map(Reading::estimates) else {
            return Self::default();
        };
        let mut tree = Tree::<Tally>::default();
        for (side, reading) in sides.into_iter().enumerate() {
            tree.add_stacks(side, reading);
        }
        let size = |tally: Tally| tally.ns as f64;
        tree.largest(most, size, |name, tallies| {
            let [own, total] = [0, 1].map(|kind| tallies.map(|it| it.unwrap_or_default()[kind]));
            let total = between(name, [&base, &candidate], total);
            let total = total.found_in(tallies.map(|it| it.is_some()));
            let mut own = between(name, [&base, &candidate], own);
            (own.base, own.candidate) =
                (total.base.and(own.base), total.candidate.and(own.candidate));
            [own, total]
        })
    }
}

/// For each side that has the path, its own and its total.
type Amounts<T> = [Option<[T; 2]>; 2];

/// The paths of both sides.
#[derive(Default)]
struct Tree<'a, T> {
    nodes: Vec<(Option<usize>, &'a str, Amounts<T>)>,
    numbers: FxHashMap<(Option<usize>, &'a str), usize>,
}

impl<'a, T: AddAssign + Copy + Default> Tree<'a, T> {
    fn add(&mut self, parent: Option<usize>, name: &'a str, side: usize, more: [T; 2]) -> usize {
        let number = *self.numbers.entry((parent, name)).or_insert_with(|| {
            self.nodes.push((parent, name, [None; 2]));
            self.nodes.len() - 1
        });
        let sums = self.nodes[number].2[side].get_or_insert_default();
        sums.iter_mut().zip(more).for_each(|(sum, it)| *sum += it);
        number
    }

    /// `judge` gives the differences of a path's own and of its total.
    fn largest(
        self,
        most: usize,
        size: impl Fn(T) -> f64,
        judge: impl Fn(&'a str, Amounts<T>) -> [Difference<'a>; 2],
    ) -> Paths<'a> {
        // A path counts as at least as large as any below it, so that the largest form a tree.
        let total = |it: &Amounts<T>| it.iter().flatten().map(|it| size(it[1])).sum::<f64>();
        let mut sizes = Vec::from_iter(self.nodes.iter().map(|node| total(&node.2)));
        for (number, &(parent, ..)) in self.nodes.iter().enumerate().rev() {
            if let Some(parent) = parent {
                sizes[parent] = sizes[parent].max(sizes[number]);
            }
        }
        let mut kept = Vec::from_iter(0..sizes.len());
        kept.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        kept.truncate(most);
        kept.sort_unstable();
        let list = kept.iter().map(|&number| {
            let (parent, name, amounts) = self.nodes[number];
            let [own, total] = judge(name, amounts);
            let parent = parent.and_then(|parent| kept.binary_search(&parent).ok());
            PathDifference { parent, own, total }
        });
        Paths {
            list: list.collect(),
            left_out: sizes.len() - kept.len(),
        }
    }
}

impl<'a> Tree<'a, Tally> {
    fn add_stacks(&mut self, side: usize, reading: Reading<'a>) {
        let (run, Some(samples)) = (reading.numbers.run, reading.samples) else {
            return;
        };
        let frames = samples.stacks.frames();
        let mut tallies = vec![[Tally::default(); 2]; frames.len()];
        for count in &samples.counts {
            tallies[count.stack.index()][0] += count.tally;
        }
        // Callers come first, so going backwards each frame is complete when it is reached.
        for (number, frame) in frames.iter().enumerate().rev() {
            let [own, mut total] = tallies[number];
            total += own;
            tallies[number][1] = total;
            if let Some(caller) = frame.caller {
                tallies[caller.index()][1] += total;
            }
        }
        let functions = run.names().functions();
        let is_shown = Vec::from_iter(functions.iter().map(|it| run.filter.shows(&it.name)));
        let mut placed = Vec::<Option<usize>>::with_capacity(frames.len());
        for (frame, tallies) in frames.iter().zip(tallies) {
            let parent = frame.caller.and_then(|caller| placed[caller.index()]);
            let function = frame.function.index();
            placed.push(match tallies[1].samples > 0 && is_shown[function] {
                true => Some(self.add(parent, &functions[function].name, side, tallies)),
                false => parent,
            });
        }
    }
}
