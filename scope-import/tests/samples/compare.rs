//! `diff` and `check` by function.

use scope_tests::{Run, Scratch};
use serde_json::Value;

use crate::runs::*;
use crate::support::*;

/// A run with so many samples in each function.
fn sampled(counts: &[(&str, i64)]) -> Trace {
    let (mut trace, mut now) = (rank(0, &[("", &[])]), 0);
    for (name, count) in counts {
        trace = trace.samples(0, now..now + count, &format!("main@a.c:11 > {name}@a.c:21"));
        now += count;
    }
    trace.account(0, 0..now, now, 0)
}

/// A directory with the runs `base` and `run`.
fn sides(base: Trace, candidate: Trace) -> Scratch {
    let scratch = run_of([base]);
    std::fs::rename(scratch.join("run"), scratch.join("base")).unwrap();
    candidate.write(&scratch);
    scratch
}

const CHECK: &str = "check base run --max-regression 10";

fn verdicts(json: &Value) -> Vec<String> {
    rows(&json["functions"], &["name", "verdict"])
}

#[test]
fn growth_that_chance_explains_passes_and_the_same_growth_in_more_samples_fails() {
    let runs = |n: i64| {
        sides(
            sampled(&[("a", 10 * n), ("b", 90 * n)]),
            sampled(&[("a", 15 * n), ("b", 86 * n)]),
        )
    };
    let few = runs(1);
    let json = few.cli(&format!("{CHECK} --json")).succeeds().json();
    assert_eq!(verdicts(&json), ["a within_sampling_error", "b ok"]);
    assert_has(
        &few.text("diff base run"),
        &["~10.0 ms", "~15.0 ms", "within sampling error"],
    );

    let printed = runs(100).cli(&format!("{CHECK} --json")).fails();
    assert_eq!(printed.status.code(), Some(1));
    assert_eq!(verdicts(&printed.json()), ["a regression", "b ok"]);
    let row = &printed.json()["functions"][0];
    assert_eq!(row["change"], 5e8);
    // Three deviations, from the variances 1000 x 0.9 + 1 and 1500 x (1 - 1500 / 10100) + 1.
    assert_eq!(
        (row["sampling_error"].as_f64().unwrap() / 1e6).round(),
        140.0
    );
}

#[test]
fn a_new_function_is_judged_in_the_sum_and_a_rare_one_is_not_new() {
    let scratch = sides(
        sampled(&[("a", 100)]),
        sampled(&[("a", 100), ("b", 50), ("rare", 2)]),
    );
    let json = scratch.cli(&format!("{CHECK} --json")).fails().json();
    assert_eq!(
        verdicts(&json),
        ["b new", "rare within_sampling_error", "a ok"]
    );
    assert_eq!(json["failed"], serde_json::json!(["(all functions)"]));
    scratch.cli(&format!("{CHECK} --include ^a$")).succeeds();
    scratch.refuses(&format!("{CHECK} --include ^a$ --include typo"), &["typo"]);
}

#[test]
fn runs_with_regions_and_samples_are_compared_by_both_unless_one_is_chosen() {
    let scratch = sides(annotated(0), annotated(0));
    let counts = |options: &str| {
        let json = scratch
            .cli(&format!("diff base run --json {options}"))
            .succeeds()
            .json();
        ["regions", "functions"].map(|key| json[key].as_array().map_or(0, Vec::len))
    };
    let options = [
        "",
        "--by region",
        "--by function",
        "--metric total",
        "--metric calls",
    ];
    assert_eq!(
        options.map(counts),
        [[2, 4], [2, 0], [0, 4], [2, 6], [2, 0]]
    );
}

#[test]
fn check_refuses_samples_that_cannot_be_judged() {
    let whole = || sampled(&[("a", 100)]);
    let lossy = whole().with(|extras| extras.sampling.as_mut().unwrap().lost = 20);
    sides(whole(), lossy).refuses(CHECK, &["lost 20 samples"]);
    sides(whole(), whole()).refuses(&format!("{CHECK} --metric calls"), &["has only samples"]);
    let unsampled = sides(whole(), Trace::threaded(0, &[("", vec![("a", (1, 2))])]));
    unsampled.refuses(CHECK, &["has only samples"]);
    unsampled.refuses("diff base run --by function", &["run has none"]);
}
