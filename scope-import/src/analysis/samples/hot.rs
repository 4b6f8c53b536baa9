//! Samples added up by function and by line.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use scope_trace::ids::FunctionId;
use scope_trace::names::SourceLine;

use super::model::{Count, Samples};
use super::tally::Tally;
use crate::run::Run;

#[derive(Clone, Copy, Debug)]
pub(crate) struct FunctionRow {
    pub function: FunctionId,
    /// The samples in the function itself.
    pub own: Tally,
    /// Those in it or in what it called. Recursion counts once.
    pub total: Tally,
}

/// The samples of one of the program's lines, with those of the libraries that it called.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LineRow<G> {
    pub line: SourceLine,
    /// The function that the line is in.
    pub function: FunctionId,
    /// What else the rows were divided by, such as the region.
    pub group: G,
    pub own: Tally,
    /// The library function that it called which has the most of `own`, and how much that is.
    pub callee: Option<(FunctionId, Tally)>,
}

impl Samples {
    /// Every function on a stack of the counts that `keep` accepts, by own samples and then by total.
    pub(crate) fn functions(&self, run: &Run, keep: impl Fn(&Count) -> bool) -> Vec<FunctionRow> {
        let (frames, is_outermost) = (self.stacks.frames(), self.stacks.outermost());
        let mut below = vec![Tally::default(); frames.len()];
        let mut rows =
            Vec::from_iter((0..run.names().functions().len()).map(|index| FunctionRow {
                function: FunctionId::at(index),
                own: Tally::default(),
                total: Tally::default(),
            }));
        for count in self.kept(keep) {
            below[count.stack.index()] += count.tally;
            rows[frames[count.stack.index()].function.index()].own += count.tally;
        }
        // Callers come first, so going backwards each frame is complete when it is reached.
        for (index, frame) in frames.iter().enumerate().rev() {
            let tally = below[index];
            if let Some(caller) = frame.caller {
                below[caller.index()] += tally;
            }
            if is_outermost[index] {
                rows[frame.function.index()].total += tally;
            }
        }
        rows.retain(|row| row.total.samples > 0);
        let name = |row: &FunctionRow| &run.names().function(row.function).name;
        rows.sort_by_key(|row| (Reverse((row.own, row.total)), name(row)));
        rows
    }

    /// The lines of the counts that `group` puts in a group, the hottest first. A sample with none
    /// of the program's lines on its stack is in no row.
    pub(crate) fn lines<G: Copy + Ord + std::hash::Hash>(
        &self,
        run: &Run,
        group: impl Fn(&Count) -> Option<G>,
    ) -> Vec<LineRow<G>> {
        let mut sums = FxHashMap::<_, Tally>::default();
        for count in &self.counts {
            if let Some((place, group)) = self
                .stacks
                .frame(count.stack)
                .program_line
                .zip(group(count))
            {
                let key = ((place.line, place.function, group), place.callee);
                *sums.entry(key).or_default() += count.tally;
            }
        }
        let mut sums = Vec::from_iter(sums);
        sums.sort_unstable();
        let rows = sums.chunk_by(|a, b| a.0.0 == b.0.0).map(|parts| {
            let (line, function, group) = parts[0].0.0;
            let callees = parts.iter().filter_map(|it| Some((it.0.1?, it.1)));
            LineRow {
                line,
                function,
                group,
                own: parts.iter().map(|it| it.1).sum(),
                callee: callees.max_by_key(|&(_, tally)| tally),
            }
        });
        let mut rows = Vec::from_iter(rows);
        let file = |row: &LineRow<G>| run.names().file(row.line.file);
        rows.sort_by_key(|row| (Reverse(row.own), file(row), row.line.line));
        rows
    }
}
