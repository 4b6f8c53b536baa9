//! The call tree as tables, one for each group of threads.

use std::io::{self, Write};

use scope::analysis::Node;
use scope::analysis::table::Align::{Left, Right};
use scope::analysis::table::{Across, Table, indented, plain, units};

use super::groups::{self, Group, Row};
use super::{Sort, View};
use crate::profile::depth_first;
use crate::{Profile, Run};

pub(super) fn print(
    out: &mut dyn Write,
    run: &Run,
    profile: &Profile,
    view: &View,
) -> io::Result<()> {
    if run.call_count() == 0 {
        return Ok(());
    }
    if run.ranks().iter().any(|rank| rank.is_flat) {
        writeln!(
            out,
            "\nThis profile has totals by region, and no call paths."
        )?;
    }
    let across = view.across.unwrap_or(Across::Mean);
    for mut group in groups::of_threads(run, profile, view.threads) {
        writeln!(out)?;
        if let Some(caption) = group.caption(across) {
            writeln!(out, "{}", plain(&caption))?;
        }
        write!(out, "{}", table(run, profile, &mut group, across, view))?;
    }
    Ok(())
}

fn table(run: &Run, profile: &Profile, group: &mut Group, across: Across, view: &View) -> Table {
    let rows = group.rows(across);
    let whole = match run.wall_ns() {
        0 => rows.iter().map(|row| row.own_ns).sum(),
        wall if across == Across::Sum => wall as f64 * group.members as f64,
        wall => wall as f64,
    };
    let has_spread = group.members > 1;
    let numbers = ["calls", "total", "own", "share", "min", "max", "imbalance"];
    let numbers = numbers[..if has_spread { 7 } else { 4 }]
        .iter()
        .map(|&name| (name, Right));
    let mut table = Table::new(
        [("region", Left)]
            .into_iter()
            .chain(numbers)
            .chain([("location", Left)]),
    );

    for (row, depth) in arrange(run, profile, &rows, view) {
        let region = profile.nodes()[row.key as usize].region;
        let mut cells = vec![indented(depth, run.name(region))];
        // A region that the filter hides is named only to show the path to one that it keeps.
        if run.shows(region) {
            cells.push(units::mean_count(row.calls));
            cells.extend([row.total_ns, row.own_ns].map(units::duration));
            cells.push(units::percent(row.total_ns, whole));
            if has_spread {
                cells.extend([row.spread.min, row.spread.max].map(units::duration));
                cells.push(units::percent(row.spread.imbalance(), 1.0));
            }
            cells.extend(run.location(region).map(ToString::to_string));
        }
        table.row(cells);
    }
    table
}

/// The rows to show, each with its depth and followed by its children. `rows` are by node.
pub(super) fn arrange<'a>(
    run: &Run,
    profile: &Profile,
    rows: &'a [Row],
    view: &View,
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

    let mut is_wanted: Vec<_> = nodes.iter().map(|node| run.shows(node.region)).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent.filter(|_| is_wanted[index]) {
            is_wanted[parent as usize] = true;
        }
    }
    let sort = view.sort.unwrap_or(Sort::Total);
    let key = |index: u32| rows[index as usize].order(sort, run.name(nodes[index as usize].region));
    let levels = view.depth.map_or(usize::MAX, |levels| levels as usize);
    depth_first(&nodes, key)
        .into_iter()
        .filter(|&(index, depth)| is_wanted[index as usize] && depth < levels)
        .map(|(index, depth)| (&rows[index as usize], depth))
        .collect()
}
