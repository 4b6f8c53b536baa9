//! What a window keeps, and what it makes of the calls at its edges.

use proptest::prelude::*;
use scope_tests::Run;
use serde_json::{Value, json};

use super::runs::{solver, stepper};
use crate::support::*;

#[test]
fn a_call_across_an_edge_counts_once_with_its_time_inside() {
    let json = run_of([solver()]).json("run --from 450ns --to 650ns");
    assert_eq!(
        (&json["wall_ns"], &json["window"]),
        (&json!(200), &json!("from 0.00000045 s to 0.00000065 s"))
    );
    assert_eq!(
        paths(&json["tree"]),
        [
            "main 1 200 20",
            "main/io 1 80 80",
            "main/step 2 100 40",
            "main/step/kernel 2 60 60",
            "serve 1 200 100",
            "serve/task 1 100 100"
        ]
    );
}

#[test]
fn calls_that_all_outlast_the_window_keep_their_nesting_also_when_imported() {
    let scratch = run_of([solver()]);
    scratch.text("import run --from 430ns --to 440ns -o w.h5");
    for input in ["run --from 430ns --to 440ns", "w.h5"] {
        assert_eq!(
            paths(&scratch.json(input)["tree"]),
            [
                "main 1 10 0",
                "main/step 1 10 0",
                "main/step/kernel 1 10 10",
                "serve 1 10 10"
            ]
        );
    }
}

#[test]
fn the_run_is_the_window_even_where_no_call_reaches_its_edges() {
    let scratch = run_of([Trace::new(0, &[("a", &[(0, 10), (40, 50), (90, 100)])])]);
    scratch.text("run --from 20ns --to 70ns -o w.h5");
    for input in ["run --from 20ns --to 70ns", "w.h5"] {
        assert_eq!(scratch.json(input)["wall_ns"], 50);
        assert_has(
            &scratch.text(&format!("inspect {input}")),
            &["1 call, 50 ns wall time", "20.0%"],
        );
    }
    assert_eq!(scratch.json("run --from 20ns --to 9")["wall_ns"], 80);
}

#[test]
fn findings_are_about_the_window_alone() {
    let scratch = run_of([Trace::new(
        0,
        &[
            ("setup", &[(0, 900)]),
            ("solve", &[(900, 980)]),
            ("io", &[(980, 1000)]),
        ],
    )]);
    let hotspot = |arguments| scratch.json(arguments)["findings"][0].clone();
    assert_eq!(hotspot("run")["region"], "setup");
    let found = hotspot("run --from 900ns");
    assert_eq!(found["region"], "solve");
    assert_has(found["headline"].as_str().unwrap(), &["80.0%"]);
}

#[test]
fn within_keeps_what_happens_during_a_region_on_every_thread() {
    let scratch = run_of([solver()]);
    scratch.text("import run --within step -o w.h5");
    for input in ["run --within step", "w.h5"] {
        let json = scratch.json(input);
        assert_eq!(
            (&json["wall_ns"], &json["window"]),
            (&json!(300), &json!("within step"))
        );
        assert_eq!(
            paths(&json["tree"]),
            [
                "serve 1 300 240",
                "serve/task 2 60 60",
                "step 3 300 120",
                "step/kernel 3 180 180"
            ]
        );
    }
}

#[test]
fn within_follows_each_rank_and_lasts_while_any_is_in_the_region() {
    let rank = |id, solve: &[Times], io: &[Times]| Trace::new(id, &[("solve", solve), ("io", io)]);
    let json = run_of([
        rank(0, &[(0, 10), (50, 60)], &[(10, 50)]),
        rank(1, &[(0, 30), (55, 70)], &[(30, 55)]),
    ])
    .json("run --within solve");
    assert_eq!(paths(&json["tree"]), ["solve 4 65 65"]);
    assert_eq!(json["wall_ns"], 30 + 20);
}

#[test]
fn each_rank_has_the_chosen_steps_whenever_it_ran_them() {
    let scratch = run_of([
        stepper(0, &[0, 100, 200, 400, 500]),
        stepper(1, &[0, 150, 330, 450, 600]),
    ]);
    let json = scratch.json("run --steps 11-12 --frames --threads each");
    assert_eq!(
        (&json["wall_ns"], &json["window"]),
        (&json!(350), &json!("steps 11-12"))
    );
    assert_eq!(paths(&json["threads"][0]["tree"]), ["solve 2 280 280"]);
    assert_eq!(paths(&json["threads"][1]["tree"]), ["solve 2 280 280"]);
    assert_eq!(slowest(&json), [(12, 200), (11, 180)]);
    assert_eq!(scratch.json("run --steps 12-")["window"], "steps 12-13");
    assert_eq!(
        paths(&scratch.json("run --steps 13")["tree"]),
        ["solve 2 230 230"]
    );
}

fn slowest(json: &Value) -> Vec<(i64, i64)> {
    let steps = json["frames"]["slowest"].as_array().unwrap().iter();
    steps
        .map(|step| {
            (
                step["step"].as_i64().unwrap(),
                step["wall_ns"].as_i64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn a_step_that_the_window_cuts_is_no_step_and_the_others_keep_their_scalars() {
    let scratch = run_of([stepper(0, &[0, 100, 200, 400, 500])]);
    assert_eq!(
        slowest(&scratch.json("run --from 150ns --to 450ns --frames")),
        [(12, 200)]
    );
    scratch.text("export frames-json run --steps 12 --run-id x -o steps.json");
    let text = std::fs::read_to_string(scratch.join("steps.json")).unwrap();
    let exported: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (
            &exported["ranks"][0]["n_frames"],
            &exported["metadata"]["scope_window"]
        ),
        (&json!(1), &json!("step 12"))
    );
    assert_eq!(exported["frame_metric_names"][6], "cells");
    assert_eq!(exported["ranks"][0]["frames"][0]["scalars"][6], 12.0);
    scratch.refuses(
        "inspect run --from 110ns --to 190ns --frames",
        &["no whole step"],
    );
}

#[test]
fn without_frames_steps_are_calls_and_keep_their_numbers() {
    let scratch = run_of([solver()]);
    let json = scratch.json("run --steps 1-2 --frame-region step");
    assert_eq!(
        (&json["wall_ns"], &json["window"]),
        (&json!(300), &json!("steps 1-2, each a call of step"))
    );
    assert_eq!(slowest(&json), [(1, 100), (2, 100)]);
    scratch.refuses("inspect run --steps 1-2", &["no frames", "--frame-region"]);

    let guessed = cloverleaf("base").json("run --steps 10-19");
    assert_eq!(guessed["window"], "steps 10-19, each a call of step");
    assert!(
        paths(&guessed["tree"])
            .iter()
            .any(|path| path.starts_with("step 40 "))
    );
}

#[test]
fn a_window_far_into_a_long_run_is_found() {
    let calls = Vec::from_iter((0..50_000).map(|call| (10 * call, 10 * call + 6)));
    let scratch = run_of([Trace::new(0, &[("a", &calls)])]);
    scratch.text("run --from 200003ns --to 400001ns -o w.h5");
    for input in ["run --from 200003ns --to 400001ns", "w.h5"] {
        assert_eq!(
            paths(&scratch.json(input)["tree"]),
            ["a 20001 119998 119998"]
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn the_two_sides_of_any_moment_add_up_to_the_run(moment in 1..1000) {
        let scratch = run_of([solver()]);
        let times = |arguments: &str| {
            let json = scratch.cli(&format!("inspect --json run {arguments}")).succeeds().json();
            ["main", "setup", "step", "kernel", "io", "serve", "task"].map(|name| {
                let region = json["regions"].as_array().unwrap().iter().find(|region| region["name"] == name);
                ["total_ns", "exclusive_ns"].map(|key| region.map_or(0, |region| region[key].as_i64().unwrap()))
            })
        };
        let (before, after) = (times(&format!("--to {moment}ns")), times(&format!("--from {moment}ns")));
        let sums = before.as_flattened().iter().zip(after.as_flattened()).map(|(a, b)| a + b);
        prop_assert_eq!(Vec::from_iter(sums), times("").concat());
    }
}
