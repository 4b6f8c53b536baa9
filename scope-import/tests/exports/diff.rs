//! What `diff` shows.

use scope_tests::{Run, Scratch};
use serde_json::{Value, json};

use crate::runs::*;
use crate::support::*;

fn changes(scratch: &Scratch, arguments: &str) -> Value {
    let diff = scratch
        .cli(&format!("diff --json {arguments}"))
        .succeeds()
        .json();
    let rows = diff["regions"].as_array().unwrap().iter();
    rows.map(|row| json!([row["name"], row["change"]]))
        .collect()
}

#[test]
fn the_region_that_slowed_down_is_blamed_and_not_its_caller() {
    let scratch = Scratch::new();
    for (name, extra) in [("old", 0), ("new", 3000)] {
        let regions: &[(_, &[_])] = &[
            ("step", &[(1, 5001 + extra)]),
            ("kernel", &[(10, 2010 + extra)]),
        ];
        save(&scratch, name, [Trace::new(0, regions)]);
    }
    assert_eq!(
        changes(&scratch, "old new"),
        json!([["kernel", 3000.0], ["step", 0.0]])
    );
    assert_eq!(
        changes(&scratch, "old new --metric total"),
        json!([["kernel", 3000.0], ["step", 3000.0]])
    );
    assert_has(
        &squeezed(&scratch.text("diff old new")),
        &[
            "kernel 2.00 us 5.00 us +3.00 us +150.0% 1 a.f90:2\n",
            "(all regions) 5.00 us 8.00 us +3.00 us +60.0%\n",
        ],
    );
}

#[test]
fn runs_of_different_sizes_are_compared_per_rank() {
    let scratch = Scratch::new();
    save(&scratch, "one", [sequence(0, &[("solve", 800)])]);
    save(
        &scratch,
        "two",
        [
            sequence(0, &[("solve", 400)]),
            sequence(1, &[("solve", 600)]),
        ],
    );
    assert_eq!(changes(&scratch, "one two"), json!([["solve", -300.0]]));
    assert_eq!(
        changes(&scratch, "one two --across max"),
        json!([["solve", -200.0]])
    );
    assert_eq!(
        changes(&scratch, "one two --across sum"),
        json!([["solve", 200.0]])
    );
    assert_has(&scratch.text("diff one two"), &["own time, mean per rank"]);
}

#[test]
fn each_metric_measures_what_it_says() {
    let scratch = Scratch::new();
    save(&scratch, "old", [sequence(0, &[("f", 10)])]);
    save(
        &scratch,
        "new",
        [sequence(0, &[("f", 20), ("f", 30), ("f", 100)])],
    );
    for (metric, change) in [
        ("own", 140.0),
        ("calls", 2.0),
        ("mean", 40.0),
        ("min", 10.0),
        ("max", 90.0),
        ("p50", 20.0),
        ("p95", 83.0),
        ("p99", 88.6),
    ] {
        let found = changes(&scratch, &format!("old new --metric {metric}"))[0][1]
            .as_f64()
            .unwrap();
        assert!((found - change).abs() < 1e-6, "{metric}: {found}");
    }
    assert_has(
        &squeezed(&scratch.text("diff old new --metric wall")),
        &["(whole run) 10 ns 150 ns +140 ns"],
    );
}

#[test]
fn new_and_gone_regions_are_marked_and_names_stay_plain() {
    let scratch = Scratch::new();
    save(&scratch, "old", [sequence(0, &[("was", 100)])]);
    save(&scratch, "new", [sequence(0, &[("\x1b[2J\n", 300)])]);
    assert_has(
        &squeezed(&scratch.text("diff old new")),
        &[
            r"\u{1b}[2J\n - 300 ns +300 ns - 0 -> 1 new",
            "was 100 ns - -100 ns - 1 -> 0 gone",
        ],
    );
}

#[test]
fn a_summary_compares_equal_to_the_calls_behind_it() {
    let scratch = Scratch::new();
    save(&scratch, "calls", [nested(0)]);
    save(&scratch, "totals", [summary()]);
    assert_eq!(
        changes(&scratch, "calls totals"),
        json!([["halo", 0.0], ["kernel", 0.0], ["step", 0.0]])
    );
    scratch
        .cli("check calls totals --max-regression 0")
        .succeeds();
    scratch.refuses(
        "diff calls totals --metric p95",
        &["percentile needs single calls", "totals is a summary"],
    );
}

#[test]
fn dropped_calls_are_shown() {
    let scratch = Scratch::new();
    save(&scratch, "whole", [nested(0)]);
    save(
        &scratch,
        "short",
        [nested(0).with(|extras| extras.dropped = 1200)],
    );
    assert_has(
        &scratch.text("diff whole short"),
        &["short: 1 rank, 5 calls, 1,200 more dropped"],
    );
}

#[test]
fn a_shortened_comparison_keeps_its_sum_and_every_row_that_fails() {
    let scratch = Scratch::new();
    save(
        &scratch,
        "old",
        [sequence(0, &[("solve", 8000), ("io", 2000), ("log", 100)])],
    );
    save(
        &scratch,
        "new",
        [sequence(0, &[("solve", 7000), ("io", 2010), ("log", 200)])],
    );
    for (options, expected) in [
        ("--top 2", json!([["solve", -1000.0], ["log", 100.0]])),
        ("--min-share 5", json!([["solve", -1000.0], ["io", 10.0]])),
        ("--min-share 5 --top 1", json!([["solve", -1000.0]])),
    ] {
        assert_eq!(
            changes(&scratch, &format!("old new {options}")),
            expected,
            "{options}"
        );
    }
    assert_has(
        &squeezed(&scratch.text("diff old new --top 1")),
        &["(all regions) 10.1 us 9.21 us", "and 2 smaller rows"],
    );
    let checked = scratch
        .cli("check old new --max-regression 5 --top 1 --json")
        .output()
        .unwrap();
    assert_eq!(checked.status.code(), Some(1));
    let checked: Value = serde_json::from_slice(&checked.stdout).unwrap();
    assert_eq!(
        (&checked["failed"], &checked["regions"][1]["name"]),
        (&json!(["log"]), &json!("log"))
    );
}
