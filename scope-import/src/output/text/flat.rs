//! Tables with one row for each region: the cost centres, and the futures.

use std::collections::BTreeMap;
use std::io::{self, Write};

use scope_trace::Invocations;
use scope_trace::table::Align::{Left, Right};
use scope_trace::table::{Across, Table, units};

use crate::analysis::profile::groups::Group;
use crate::analysis::profile::{Durations, PERCENTILES, Profile, View, futures};
use crate::run::Run;

pub(super) fn print(
    out: &mut dyn Write,
    run: &Run,
    profile: &Profile,
    durations: &Durations,
    view: &View,
) -> io::Result<()> {
    if run.call_count() == 0 {
        return Ok(());
    }
    let across = view.across.unwrap_or(Across::Sum);
    let mut group =
        Group::of_ranks((0..run.ranks().len()).map(|rank| profile.regions_of_rank(rank)));
    let rows = group.rows(across);
    let whole: f64 = rows.iter().map(|row| row.own_ns).sum();

    let numbers = [
        "calls", "total", "own", "share", "mean", "min", "p50", "p95", "p99", "max",
    ];
    let numbers = numbers.map(|name| (name, Right));
    let mut table = Table::new(
        [("region", Left)]
            .into_iter()
            .chain(numbers)
            .chain([("location", Left)]),
    );
    for row in view.regions(run, rows) {
        let histogram = durations.histogram(row.key);
        let percentile = |fraction| {
            histogram
                .percentile(fraction, &row.sum)
                .map_or("-".into(), units::duration)
        };
        let locations = run.regions()[row.key as usize].locations.iter();
        let mut cells = vec![run.name(row.key).to_owned(), units::mean_count(row.calls)];
        cells.extend([row.total_ns, row.own_ns].map(units::duration));
        cells.push(units::percent(row.own_ns, whole));
        cells.extend([row.mean_ns(), row.sum.min_ns as f64].map(units::duration));
        cells.extend(PERCENTILES.map(percentile));
        cells.push(units::duration(row.sum.max_ns as f64));
        cells.push(
            locations
                .map(|at| format!("{at:#}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        table.row(cells);
    }
    let caption = group
        .caption(across)
        .map(|caption| caption + "\n")
        .unwrap_or_default();
    write!(out, "\n{caption}{table}")
}

pub(super) fn print_futures(out: &mut dyn Write, run: &Run, profile: &Profile) -> io::Result<()> {
    let mut futures = Vec::from_iter(futures(run));
    if futures.is_empty() {
        return Ok(());
    }
    futures.sort_by_key(|(_, futures)| std::cmp::Reverse(futures.wall_ns));
    let polls = BTreeMap::from_iter(profile.regions());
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
        let (polls, wall_ns) = (
            polls.get(&region).copied().unwrap_or_default(),
            wall_ns as f64,
        );
        let counts = [count, cancelled, polls.calls].map(units::count);
        let times = [polls.total_ns as f64, wall_ns, wall_ns / count as f64].map(units::duration);
        table.row(
            [run.name(region).to_owned()]
                .into_iter()
                .chain(counts)
                .chain(times),
        );
    }
    write!(
        out,
        "\nfutures, with wall time from first poll to end\n{table}"
    )
}
