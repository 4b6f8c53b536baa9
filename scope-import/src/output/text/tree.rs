//! The call tree as tables, one for each team of threads.

use std::io::{self, Write};

use scope_trace::ids::NodeId;
use scope_trace::table::{indented, plain};

use super::columns::{Columns, left_out};
use crate::analysis::numbers::{Row, Threads, View};
use crate::analysis::profile::Profile;
use crate::run::Run;

pub(super) fn print(
    out: &mut dyn Write,
    run: &Run,
    profile: &Profile,
    view: &View,
) -> io::Result<()> {
    if !run.has_calls_to_show() {
        return Ok(());
    }
    if run.ranks().iter().any(|rank| rank.is_flat) {
        writeln!(
            out,
            "\nThis profile has totals by region, and no call paths."
        )?;
    }
    let numbers = view.numbers(run, profile);
    let mut print = |caption: String, rows: Vec<Row<NodeId>>| {
        writeln!(out)?;
        if !caption.is_empty() {
            writeln!(out, "{}", plain(&caption))?;
        }
        write!(out, "{}", table(run, profile, &rows, view))
    };
    if view.threads == Threads::Merged {
        return print(numbers.caption_of_all(), numbers.merged_paths());
    }
    { numbers.trees() }
        .try_for_each(|team| print(numbers.caption_of_tree(team), numbers.paths(team)))
}

fn table(run: &Run, profile: &Profile, rows: &[Row<NodeId>], view: &View) -> String {
    let columns = Columns::of(rows).with_range();
    let mut table = columns.table(&[]);
    let shown = view.paths(run, profile, rows);
    let all = view
        .uncut()
        .map(|view| view.paths(run, profile, rows).len());
    for &(row, depth) in &shown {
        let region = profile.node(row.key).region();
        let mut cells = vec![indented(depth, run.name_of(region))];
        // A region that the filter hides is named only to show the path to one that it keeps.
        if run.shows(region) {
            cells.extend(columns.cells(row));
            cells.extend(run.location_of(region).map(ToString::to_string));
        }
        table.row(cells);
    }
    format!("{table}{}", left_out(all, shown.len()))
}
