//! A comparison as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::analysis::compare::{Budget, Comparison, Difference, Sides};
use crate::run::Run;

pub(crate) fn write(
    out: &mut dyn Write,
    sides: &Sides,
    comparison: &Comparison,
    budget: Option<&Budget>,
) -> io::Result<()> {
    let row = |of| row(of, budget);
    let mut document = json!({
        "version": 1,
        "metric": sides.metric,
        "unit": sides.metric.counted_things().unwrap_or("ns"),
        "doubts": comparison.doubts,
        "across": sides.across.name(),
        "base": Value::from_iter(sides.base.iter().map(run)),
        "candidate": Value::from_iter(sides.candidate.iter().map(run)),
        "overall": comparison.overall.as_ref().map(row),
    });
    document["regions"] = comparison.regions.iter().map(row).collect();
    if let Some((all, functions)) = comparison.functions.split_last() {
        let estimate = |of: &Difference| {
            let mut fields = self::row(of, budget);
            fields["sampling_error"] = of.sampling_error.into();
            fields
        };
        document["functions"] = functions.iter().map(estimate).collect();
        document["all_functions"] = estimate(all);
    }
    if let Some(budget) = budget {
        let failed = Vec::from_iter(comparison.rows().filter(|row| budget.fails(row)));
        document["max_regression_percent"] = budget.max_regression.into();
        document["floor"] = budget.floor().into();
        document["passed"] = failed.is_empty().into();
        document["failed"] = failed.iter().map(|row| row.name).collect();
    }
    serde_json::to_writer_pretty(&mut *out, &document)?;
    writeln!(out)
}

fn run(run: &Run) -> Value {
    json!({
        "window": run.window(),
        "label": run.label(),
        "ranks": run.ranks().len(),
        "calls": run.call_count(),
        "ended": run.ended().map(scope_trace::Ended::name),
        "samples": run.sample_count(),
        "dropped": run.dropped(),
        "wall_ns": run.wall_ns(),
        "warnings": run.warnings(),
    })
}

fn row(row: &Difference, budget: Option<&Budget>) -> Value {
    let mut fields = json!({
        "name": row.name,
        "file": row.location.as_ref().map(|location| &location.file),
        "line": row.location.as_ref().and_then(|location| location.line),
        "base": row.base,
        "candidate": row.candidate,
        "change": row.change(),
        "percent": row.percent(),
        "throttled": row.is_throttled,
        "within_spread": row.is_within_spread(),
    });
    if let Some(budget) = budget {
        fields["verdict"] = json!(budget.judge(row));
    }
    fields
}
