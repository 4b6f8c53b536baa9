//! The exports, read by the tools that they are for.

use scope_tests::{Run, Scratch, python, root};

use crate::runs::*;
use crate::support::*;

/// Exports the `run` of each directory in every format, with what `inspect` says of it.
fn export_all(scratches: &[Scratch]) {
    for scratch in scratches {
        for format in [
            "chrome",
            "speedscope",
            "flamegraph",
            "csv",
            "json",
            "parquet",
        ] {
            scratch
                .cli(&format!("export {format} run -o {format}"))
                .succeeds();
        }
        scratch.write("inspected", scratch.json("run").to_string());
    }
}

fn consume(checks: &[&str]) {
    let scratches = [
        cloverleaf("base"),
        run_of([nested(0), nested(1)]),
        run_of([crossing()]),
        run_of([sequence(0, &AWKWARD.map(|name| (name, 10)))]),
        run_of([Trace::new(0, &[])]),
    ];
    export_all(&scratches);
    let script = root().join("scope-import/tests/exports/consumers.py");
    let directories = scratches.iter().map(Scratch::path);
    python()
        .arg(script)
        .arg(checks.join(","))
        .args(directories)
        .succeeds();
}

#[test]
fn duckdb_pyarrow_and_plain_parsers_find_the_numbers_that_inspect_prints() {
    consume(&["parquet", "csv", "json", "chrome", "flamegraph"]);
}

#[test]
#[ignore = "needs the speedscope npm package; run by scripts/test --full"]
fn the_speedscope_export_follows_its_published_schema() {
    consume(&["speedscope"]);
}

#[test]
fn parents_are_right_across_parquet_row_groups() {
    const CALLS: i64 = 530_000;
    let inner = Vec::from_iter((1..=CALLS).map(|call| (2 * call, 2 * call + 1)));
    let scratch = run_of([Trace::new(
        0,
        &[("outer", &[(1, 3 * CALLS)]), ("inner", &inner)],
    )]);
    scratch.cli("export parquet run -o parquet").succeeds();
    scratch.write("inspected", scratch.json("run").to_string());
    let script = root().join("scope-import/tests/exports/consumers.py");
    python()
        .arg(script)
        .arg("parquet")
        .arg(scratch.path())
        .succeeds();
}
