//! The call tree as tables, one for each group of threads.

use std::io::{self, Write};

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::{Across, Table, indented, plain, units};

use crate::analysis::profile::groups::{self, Group};
use crate::analysis::profile::{Profile, View};
use crate::run::Run;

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

    for (row, depth) in view.paths(run, profile, &rows) {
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
