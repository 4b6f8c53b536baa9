//! The call tree as tables, one for each team of threads.

use std::io::{self, Write};

use scope_trace::ids::NodeId;
use scope_trace::table::{indented, plain};

use super::columns::{Columns, CountCells, left_out};
use crate::analysis::counters::Counters;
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
    let counters = Counters::new(run, profile);
    let mut print = |caption: String, rows: Vec<Row<NodeId>>, counted| {
        writeln!(out)?;
        if !caption.is_empty() {
            writeln!(out, "{}", plain(&caption))?;
        }
        let counts = CountCells::new(&counters, counted);
        write!(out, "{}", table(run, profile, &rows, &counts, view))
    };
    if view.threads == Threads::Merged {
        return print(
            numbers.caption_of_all(),
            numbers.merged_paths(),
            counters.paths(),
        );
    }
    { numbers.trees() }.try_for_each(|team| {
        let counted = counters.paths_of_team(&numbers, team);
        print(numbers.caption_of_tree(team), numbers.paths(team), counted)
    })
}

fn table(
    run: &Run,
    profile: &Profile,
    rows: &[Row<NodeId>],
    counts: &CountCells<NodeId>,
    view: &View,
) -> String {
    let columns = Columns::of(rows).with_range();
    let mut table = columns.table(&Vec::from_iter(counts.titles.iter().map(String::as_str)));
    let shown = view.paths(run, profile, rows);
    let all = view
        .uncut()
        .map(|view| view.paths(run, profile, rows).len());
    for &(row, depth) in &shown {
        let region = profile.node(row.key).region();
        let mut cells = vec![indented(depth, &run.title_of(region))];
        // A region that the filter hides is named only to show the path to one that it keeps.
        if run.shows(region) {
            cells.extend(columns.cells(row));
            cells.extend(counts.of(row.key));
            cells.extend(run.location_of(region).map(ToString::to_string));
        }
        table.row(cells);
    }
    let legend = counts.legend(shown.iter().map(|it| it.0.key));
    format!("{table}{}{legend}", left_out(all, shown.len()))
}
