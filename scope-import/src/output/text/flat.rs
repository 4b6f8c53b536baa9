//! Tables with one row for each region: the cost centres, and the futures.

use std::collections::BTreeMap;
use std::io::{self, Write};

use scope_trace::Invocations;
use scope_trace::table::Align::{Left, Right};
use scope_trace::table::{Table, plain, units};

use super::columns::{Columns, CountCells, left_out};
use crate::analysis::counters::Counters;
use crate::analysis::numbers::{Numbers, View};
use crate::analysis::profile::{Durations, PERCENTILES, Profile, futures};
use crate::run::Run;

pub(super) fn print(
    out: &mut dyn Write,
    run: &Run,
    profile: &Profile,
    durations: &Durations,
    view: &View,
) -> io::Result<()> {
    if !run.has_calls_to_show() {
        return Ok(());
    }
    let numbers = view.numbers(run, profile);
    let rows = view.regions(run, numbers.regions());
    let all = view
        .uncut()
        .map(|view| view.regions(run, numbers.regions()).len());
    let counters = Counters::new(run, profile);
    let counts = CountCells::new(&counters, counters.regions());
    let more = left_out(all, rows.len()) + &counts.legend(rows.iter().map(|row| row.key));
    let columns = Columns::of(&rows);
    let titles = ["mean", "min", "p50", "p95", "p99", "max"].into_iter();
    let mut table = columns.table(&Vec::from_iter(
        titles.chain(counts.titles.iter().map(String::as_str)),
    ));
    for row in rows {
        let histogram = durations.histogram(row.key);
        let percentile = |fraction| {
            histogram
                .percentile(fraction, &row.sum)
                .map_or("-".into(), units::duration)
        };
        let locations = run.region(row.key).locations.iter();
        let mut cells = vec![run.title_of(row.key).into_owned()];
        cells.extend(columns.cells(&row));
        cells.extend([row.per_call_ns(), row.sum.min_ns as f64].map(units::duration));
        cells.extend(PERCENTILES.map(percentile));
        cells.push(units::duration(row.sum.max_ns as f64));
        cells.extend(counts.of(row.key));
        cells.push(
            locations
                .map(|at| format!("{at:#}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        table.row(cells);
    }
    let caption = numbers.caption_of_all();
    let newline = if caption.is_empty() { "" } else { "\n" };
    write!(out, "\n{}{newline}{table}{more}", plain(&caption))
}

pub(super) fn print_futures(out: &mut dyn Write, numbers: &Numbers) -> io::Result<()> {
    let run = numbers.run;
    let mut futures = Vec::from_iter(futures(run));
    if futures.is_empty() {
        return Ok(());
    }
    futures.sort_by_key(|(_, futures)| std::cmp::Reverse(futures.wall_ns));
    let polls = numbers.regions().into_iter();
    let polls = BTreeMap::from_iter(polls.map(|row| (row.key, (row.sum.calls, row.inclusive_ns))));
    let numbers = [
        "invocations",
        "cancelled",
        "polls",
        "polled",
        "wall",
        "mean wall",
    ];
    let mut table = Table::new(
        [("region", Left)]
            .into_iter()
            .chain(numbers.map(|name| (name, Right))),
    );
    for (
        region,
        Invocations {
            count,
            cancelled,
            wall_ns,
            ..
        },
    ) in futures
    {
        let ((polls, polled_ns), wall_ns) = (
            polls.get(&region).copied().unwrap_or_default(),
            wall_ns as f64,
        );
        let counts = [count, cancelled, polls].map(units::count);
        let times = [polled_ns as f64, wall_ns, wall_ns / count as f64].map(units::duration);
        table.row(
            [run.name_of(region).to_owned()]
                .into_iter()
                .chain(counts)
                .chain(times),
        );
    }
    write!(
        out,
        "\nfutures, with wall time from first poll to end, summed over all invocations\n{table}"
    )
}
