//! Where each call path lies in a flame graph. Nothing here recurses, as trees can be deep.

use std::cmp::Reverse;

use super::super::paths::{self, Path, Paths};
use crate::error::Result;
use crate::run::Run;

/// A call path, a run among several, or the root that holds them all.
pub struct Frame {
    name: usize,
    pub depth: usize,
    /// The time to the left of it.
    pub start_ns: u64,
    /// Its own time and that of all below it.
    pub ns: u64,
}

#[derive(Default)]
pub struct Layout {
    names: Vec<String>,
    frames: Vec<Frame>,
}

impl Layout {
    /// Lays out the stacks of `export folded`, under the names that `fit` gives them.
    pub fn of(runs: &[Run], fit: fn(&str) -> String) -> Result<Self> {
        let mut layout = Self::default();
        layout.names.push("all".to_owned());
        layout.push(0, 0, 0);
        for run in runs {
            let mut top = 1;
            if runs.len() > 1 {
                layout.push(layout.names.len(), top, 0);
                layout.names.push(fit(run.label()));
                top += 1;
            }
            let first = layout.names.len();
            let Paths { names, rows } = paths::of(run, fit)?;
            layout.names.extend(names);
            for Path {
                name,
                depth,
                own_ns,
            } in rows
            {
                let own_ns = own_ns.try_into().unwrap_or(0);
                layout.push(first + name, top + depth, own_ns);
            }
        }
        let parents = layout.parents();
        layout.add_up(&parents);
        layout.place(&parents);
        layout.frames.retain(|frame| frame.ns > 0);
        Ok(layout)
    }

    /// Depth first, from the root. There are none if no call took any time.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    pub fn name(&self, frame: &Frame) -> &str {
        &self.names[frame.name]
    }

    /// Keeps the widest frames whose names' `cost` fits the `budget`, and counts the others.
    pub fn keep_widest(&mut self, budget: usize, cost: impl Fn(&str) -> usize) -> usize {
        // The sort is stable, so a caller comes before its callees and is kept if they are.
        let mut widest = Vec::from_iter(0..self.frames.len());
        widest.sort_by_key(|&at| Reverse(self.frames[at].ns));
        let mut is_kept = vec![false; widest.len()];
        let mut spent = 0;
        for at in widest {
            spent += cost(self.name(&self.frames[at]));
            if spent > budget {
                break;
            }
            is_kept[at] = true;
        }
        let mut verdicts = is_kept.iter();
        self.frames.retain(|_| verdicts.next() == Some(&true));
        is_kept.len() - self.frames.len()
    }

    fn push(&mut self, name: usize, depth: usize, own_ns: u64) {
        self.frames.push(Frame {
            name,
            depth,
            start_ns: 0,
            ns: own_ns,
        });
    }

    fn parents(&self) -> Vec<Option<usize>> {
        let mut stack = Vec::new();
        let parents = self.frames.iter().enumerate().map(|(at, frame)| {
            stack.truncate(frame.depth);
            let parent = stack.last().copied();
            stack.push(at);
            parent
        });
        parents.collect()
    }

    fn add_up(&mut self, parents: &[Option<usize>]) {
        for (at, &parent) in parents.iter().enumerate().rev() {
            if let Some(parent) = parent {
                self.frames[parent].ns = self.frames[parent].ns.saturating_add(self.frames[at].ns);
            }
        }
    }

    /// Callees go in order of name, so that a region has the same place in the graphs of two runs.
    fn place(&mut self, parents: &[Option<usize>]) {
        let mut order = Vec::from_iter(0..self.frames.len());
        order.sort_by_key(|&at| (parents[at], self.name(&self.frames[at])));
        // Where the next callee of each frame goes.
        let mut free_ns = vec![0_u64; order.len()];
        for at in order {
            let frame = &mut self.frames[at];
            if let Some(parent) = parents[at] {
                frame.start_ns = free_ns[parent];
                free_ns[at] = frame.start_ns;
                free_ns[parent] = frame.start_ns.saturating_add(frame.ns);
            }
        }
    }
}
