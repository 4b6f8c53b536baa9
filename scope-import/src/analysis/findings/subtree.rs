//! Finds the costly region whose time is divided among the regions inside it.

use scope_trace::ids::{NodeId, RegionId};

use super::finding::MOST;
use super::subject::Subject;
use crate::analysis::numbers::Row;

/// A subtree with this part of all the work is the program, rather than a place in it.
const WHOLE_PROGRAM: f64 = 0.9;
/// The search for a subtree passes over the call paths once for each region that it descends into.
const MOST_DESCENTS: usize = 100;

/// A region that would be the hotspot, if the regions inside it were not annotated.
pub struct Subtree<'a> {
    pub row: &'a Row,
    pub is_whole_program: bool,
    /// Whether the search found it without descending.
    pub is_at_top: bool,
}

impl<'a> Subtree<'a> {
    /// Descends into the region with the most work for as long as that is more than the own time
    /// of `rival`. Work is own thread time in the regions that `is_work` accepts. `None` if one
    /// region explains what is found.
    pub fn costliest(
        subject: &'a Subject,
        rival: &Row,
        least_share: f64,
        is_work: impl Fn(RegionId) -> bool,
    ) -> Option<Self> {
        let (run, nodes) = (subject.run, subject.profile.nodes());
        let own_work =
            nodes
                .iter()
                .zip(&subject.spent)
                .map(|(node, spent)| match is_work(node.region()) {
                    true => spent.own_thread_ns as f64,
                    false => 0.0,
                });
        let own_work = Vec::from_iter(own_work);
        let mut work = own_work.clone();
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent() {
                work[parent.index()] += work[index];
            }
        }
        // The region with the most of `times` on the wanted nodes.
        let largest = |times: &[f64], is_wanted: &dyn Fn(usize) -> bool| {
            let mut sums = vec![0.0; run.regions().len()];
            for index in (0..nodes.len()).filter(|&index| is_wanted(index)) {
                sums[nodes[index].region().index()] += times[index];
            }
            let sums = subject
                .regions
                .iter()
                .map(|row| (row, sums[row.key.index()]));
            sums.rev().max_by(|a, b| a.1.total_cmp(&b.1))
        };

        let (mut found, mut is_inside) = (None, vec![true; nodes.len()]);
        for depth in 0..MOST_DESCENTS {
            let is_next = |at: usize| is_inside[at] && subject.numbers.is_outermost(NodeId::at(at));
            let Some((row, _)) = largest(&work, &is_next).filter(|(row, time)| {
                *time > subject.own_sum(rival).round() && row.total.share >= least_share
            }) else {
                break;
            };
            found = Some((row, depth));
            let was_inside = std::mem::replace(&mut is_inside, vec![false; nodes.len()]);
            for (index, node) in nodes.iter().enumerate() {
                is_inside[index] = node.parent().map(|it| it.index()).is_some_and(|parent| {
                    is_inside[parent] || was_inside[parent] && nodes[parent].region() == row.key
                });
            }
        }

        let (row, depth) = found?;
        let mut is_part = Vec::with_capacity(nodes.len());
        for node in nodes {
            is_part.push(
                node.region() == row.key || node.parent().is_some_and(|it| is_part[it.index()]),
            );
        }
        let parts = own_work
            .iter()
            .zip(&is_part)
            .filter(|(_, is_part)| **is_part);
        let time: f64 = parts.map(|(work, _)| work).sum();
        let (_, most) = largest(&own_work, &|index| is_part[index])?;
        (most < MOST * time).then_some(Self {
            row,
            is_whole_program: time >= WHOLE_PROGRAM * own_work.iter().sum::<f64>(),
            is_at_top: depth == 0,
        })
    }
}
