//! Tells the outermost calls of a recursion from the rest, so that a total counts its time once.
//!
//! In `even > odd > even`, the inner `even` runs within the outer, and adds nothing to its total.

use super::call_tree::Node;
use super::nest::Open;
use crate::ids::RegionId;

/// How many enclosing calls are searched, so that a call costs no more in a very deep stack. Only a
/// recursion that takes more calls than this to come round is missed.
const LONGEST_CYCLE: usize = 1024;

/// Whether a call of `region` is in no other of the same region. `outer` is the calls around it.
#[inline]
pub fn is_outermost(region: RegionId, outer: &[Open]) -> bool {
    let mut nearest = outer.iter().rev().take(LONGEST_CYCLE);
    nearest.all(|open| open.region != region)
}

/// For each node of a tree, whether it is under no node with calls of the same region.
pub fn outermost(nodes: &[Node]) -> Vec<bool> {
    // Children as linked lists, for a walk that needs no stack: trees can be very deep.
    let (mut first_child, mut sibling) = (vec![None; nodes.len()], vec![None; nodes.len()]);
    let mut next = None;
    for (index, node) in nodes.iter().enumerate() {
        let first = node
            .parent
            .map_or(&mut next, |it| &mut first_child[it as usize]);
        sibling[index] = first.replace(index as u32);
    }

    let regions = nodes.iter().map(|node| node.region as usize + 1).max();
    let mut open = vec![0_u32; regions.unwrap_or(0)];
    let mut is_outermost = vec![false; nodes.len()];
    let mut current = None;
    loop {
        if let Some(index) = next.map(|it| it as usize) {
            let Node { region, stats, .. } = nodes[index];
            is_outermost[index] = open[region as usize] == 0;
            open[region as usize] += u32::from(stats.calls > 0);
            (current, next) = (next, first_child[index]);
        } else if let Some(index) = current.map(|it| it as usize) {
            let Node {
                region,
                stats,
                parent,
            } = nodes[index];
            open[region as usize] -= u32::from(stats.calls > 0);
            (current, next) = (parent, sibling[index]);
        } else {
            return is_outermost;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Stats;

    #[test]
    fn only_a_call_of_the_same_region_above_makes_a_node_recursive() {
        let (called, open) = (Stats::of_call(0, 1, 1), Stats::default());
        let nodes = [
            (None, 0, called),
            (Some(0), 1, called),
            (Some(1), 0, called),
            (None, 1, open),
            (Some(3), 0, called),
            (Some(4), 1, called),
            (Some(1), 1, called),
        ];
        let nodes = nodes.map(|(parent, region, stats)| Node::new(parent, region, stats));
        assert_eq!(
            outermost(&nodes),
            [true, true, false, true, true, true, false]
        );
    }
}
