//! A comparison as a table.

use std::io::{self, Write};

use scope_trace::table::{Across, Align, Table, plain, units};

use super::columns::left_out;
use crate::analysis::compare::{Budget, Comparison, Difference, Metric, Sides, Values, Verdict};
use crate::run::Run;

pub(crate) fn write(
    out: &mut dyn Write,
    sides: &Sides,
    comparison: &Comparison,
    budget: Option<&Budget>,
) -> io::Result<()> {
    for (side, run) in sides.runs() {
        writeln!(out, "{side:<9}  {}", plain(&describe(run)))?;
    }
    writeln!(out, "{:<9}  {}", "metric", heading(sides))?;
    if !comparison.regions.is_empty() || comparison.functions.is_empty() {
        write!(out, "\n{}", regions(comparison, sides.metric, budget))?;
    }
    if !comparison.functions.is_empty() {
        write!(out, "\n{}", functions(&comparison.functions, sides, budget))?;
    }
    write!(out, "{}", left_out(Some(comparison.left_out), 0))?;
    for (index, doubt) in comparison.doubts.iter().enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        writeln!(out, "{gap}doubtful: {}", plain(doubt))?;
    }
    match budget {
        Some(budget) => writeln!(
            out,
            "\n{}",
            plain(&outcome(comparison, budget, sides.metric))
        ),
        None => Ok(()),
    }
}

fn regions(comparison: &Comparison, metric: Metric, budget: Option<&Budget>) -> Table {
    let mut table = Table::new([
        ("region", Align::Left),
        ("base", Align::Right),
        ("candidate", Align::Right),
        ("change", Align::Right),
        ("%", Align::Right),
        ("calls", Align::Right),
        ("", Align::Left),
        ("source", Align::Left),
    ]);
    let cells = |row| cells(row, metric, budget);
    comparison
        .regions
        .iter()
        .for_each(|row| table.row(cells(row)));
    if let Some(overall) = &comparison.overall {
        if !comparison.regions.is_empty() {
            table.rule();
        }
        table.row(cells(overall));
    }
    table
}

/// The last of `rows` is their sum.
fn functions(rows: &[Difference], sides: &Sides, budget: Option<&Budget>) -> String {
    let figures = ["base", "candidate", "change", "±", "%"].map(|name| (name, Align::Right));
    let columns = [("function", Align::Left)].into_iter().chain(figures);
    let mut table = Table::new(columns.chain([("", Align::Left), ("source", Align::Left)]));
    for (index, row) in rows.iter().enumerate() {
        if index > 0 && index + 1 == rows.len() {
            table.rule();
        }
        let [name, base, candidate, change, percent, _, remark, source] =
            cells(row, sides.metric, budget);
        let [base, candidate] =
            [base, candidate].map(|it| if it == "-" { it } else { format!("~{it}") });
        let error = units::duration(row.sampling_error);
        table.row([
            name, base, candidate, change, error, percent, remark, source,
        ]);
    }
    let ranks = match sides.across {
        _ if sides.runs().all(|(_, run)| run.ranks().len() == 1) => "",
        Across::Sum => ", summed over ranks",
        _ => ", mean per rank",
    };
    format!(
        "CPU time of all threads{ranks}, estimated from samples; ± is what chance can change\n{table}"
    )
}

fn describe(run: &Run) -> String {
    let mut facts = vec![units::counted(run.ranks().len() as u64, "rank")];
    if run.call_count() > 0 || !run.is_sampled() {
        facts.push(units::counted(run.call_count(), "call"));
    }
    if run.is_sampled() {
        facts.push(units::counted(run.sample_count(), "sample"));
    }
    if run.dropped() > 0 {
        facts.push(format!("{} more dropped", units::count(run.dropped())));
    }
    if run.wall_ns() > 0 {
        facts.push(format!("{} wall", units::duration(run.wall_ns() as f64)));
    }
    facts.extend(run.early_ending());
    facts.extend(run.window().map(|window| format!("window: {window}")));
    format!("{}: {}", run.label(), facts.join(", "))
}

fn heading(sides: &Sides) -> String {
    let mut heading = sides.metric.description();
    if sides.metric.is_sum() && sides.runs().any(|(_, run)| run.ranks().len() > 1) {
        heading += &match sides.across {
            Across::Sum => ", summed over ranks".to_owned(),
            across => format!(", {across} per rank"),
        };
    }
    if sides.runs().count() > 2 {
        heading += "; median of the runs, then their range";
    }
    heading
}

fn cells(row: &Difference, metric: Metric, budget: Option<&Budget>) -> [String; 8] {
    let value = |side: Option<Values>| match side {
        None => "-".to_owned(),
        Some(Values {
            median, min, max, ..
        }) if min < max => {
            let [median, min, max] = [median, min, max].map(|value| metric.format(value));
            format!("{median} ({min} to {max})")
        }
        Some(values) => metric.format(values.median),
    };
    let sign = if row.change() < 0.0 { '-' } else { '+' };
    let calls = [row.base, row.candidate].map(|side| side.map_or(Some(0.0), |side| side.calls));
    [
        row.name.to_owned(),
        value(row.base),
        value(row.candidate),
        format!("{sign}{}", metric.format(row.change().abs())),
        row.percent()
            .map_or("-".to_owned(), |percent| format!("{percent:+.1}%")),
        match calls.map(|calls| calls.map(units::mean_count)) {
            [Some(before), Some(after)] if before != after => format!("{before} -> {after}"),
            [calls, _] => calls.unwrap_or_default(),
        },
        remark(row, budget).to_owned(),
        row.location
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default(),
    ]
}

fn remark(row: &Difference, budget: Option<&Budget>) -> &'static str {
    match budget.map(|budget| budget.judge(row)) {
        _ if row.base.is_none() && row.is_throttled => "new, throttled",
        _ if row.base.is_none() => "new",
        _ if row.candidate.is_none() => "gone",
        _ if row.is_throttled => "throttled",
        Some(Verdict::Regression) => "REGRESSION",
        Some(Verdict::BelowFloor) => "below floor",
        Some(Verdict::WithinSamplingError) => "within sampling error",
        None if row.is_within_sampling_error() => "within sampling error",
        Some(Verdict::WithinSpread) | None if row.is_within_spread() => "within spread",
        _ => "",
    }
}

fn outcome(comparison: &Comparison, budget: &Budget, metric: Metric) -> String {
    const MOST_NAMED: usize = 5;
    let mut limit = format!("a budget of {}%", budget.max_regression);
    if budget.floor() > 0.0 {
        limit += &format!(" and a floor of {}", metric.format(budget.floor()));
    }
    let failed = Vec::from_iter(comparison.rows().filter(|row| budget.fails(row)));
    if failed.is_empty() {
        return format!("PASS: no regression, with {limit}");
    }
    let mut names = Vec::from_iter(
        failed
            .iter()
            .take(MOST_NAMED)
            .map(|row| row.name.to_owned()),
    );
    if failed.len() > MOST_NAMED {
        names.push(format!("and {} more", failed.len() - MOST_NAMED));
    }
    format!("FAIL, with {limit}: {}", names.join(", "))
}
