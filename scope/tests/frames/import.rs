//! Frames from traces, on the command line.

use std::path::PathBuf;
use std::process::Command;

use scope::{Config, FrameOptions};
use scope_tests::{Run, Scratch, inspect, root, scope_import};
use serde_json::json;

use crate::{assert_adds_up, program, read_hdf5, read_json, scalar, start};

fn cloverleaf(run: &str) -> PathBuf {
    root().join("tests/fixtures/cloverleaf").join(run)
}

fn import(scratch: &Scratch, arguments: &str) -> Command {
    let mut import = scope_import();
    import
        .current_dir(scratch.path())
        .args(arguments.split(' '));
    import
}

#[test]
fn the_frames_of_a_plain_trace_add_up_to_its_totals() {
    let scratch = Scratch::new();
    let mut export = import(&scratch, "export frames-json --frame-region step -o a.json");
    export.arg(cloverleaf("base")).succeeds();

    let export = read_json(scratch.join("a.json"));
    assert_eq!(export["total_frames"], 4 * 60);
    assert_eq!(
        scalar(&export, "step"),
        Vec::from_iter((0..60).map(f64::from))
    );
    let before_the_loop = ["initialise", "update_halo", "mpi_exchange"];
    let is_in_frames = |name: &str| !before_the_loop.contains(&name);
    assert_adds_up(&export, &inspect(cloverleaf("base")), is_in_frames);
}

#[test]
fn several_runs_merge_into_one_file_of_schema_3() {
    let scratch = Scratch::new();
    let mut merge = import(&scratch, "export frames-hdf5 --frame-region step -o a.h5");
    merge.arg("--run").arg(cloverleaf("np1"));
    merge.arg("--run").arg(cloverleaf("np2")).succeeds();
    let mut single = import(&scratch, "export frames-json --frame-region step -o a.json");
    single.arg(cloverleaf("np2")).succeeds();

    let runs = read_hdf5(scratch.join("a.h5"));
    assert_eq!(runs["np1"]["ranks"].as_array().unwrap().len(), 1);
    assert_eq!(
        runs["np2"]["ranks"],
        read_json(scratch.join("a.json"))["ranks"]
    );

    let printed = merge.args(["--run-id", "7", "--run-id", "7"]).succeeds();
    assert!(printed.stderr.contains("stored as 7_2"));
    assert_eq!(read_hdf5(scratch.join("a.h5"))["7_2"], runs["np2"]);
}

#[test]
fn a_request_that_cannot_be_met_says_what_to_do() {
    let scratch = Scratch::new();
    for (arguments, advice) in [
        ("export frames-json -o a.json", "--frame-region"),
        ("inspect --frames", "--frame-region"),
        ("inspect --frame-region STEP", "\"step\""),
        (
            "export frames-hdf5 --run-id a --run-id b -o a.h5",
            "once for each",
        ),
    ] {
        let printed = import(&scratch, arguments).arg(cloverleaf("np1")).fails();
        assert_eq!(printed.status.code(), Some(2));
        assert!(printed.stderr.contains(advice), "{}", printed.stderr);
    }
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_slow_step_is_blamed_on_the_rank_that_worked_and_not_on_those_that_waited() {
    let scratch = Scratch::new();
    program(&scratch, || {
        for rank in 0..2 {
            let _session = Config::new("traces/run").rank(rank).start().unwrap();
            // Rank 1 has no step 0, so the ranks must be matched by step number.
            for step in rank..20 {
                let (io, wait, other) = match (step, rank) {
                    (7, 0) => (0.0, 3.5, 0.0),
                    (7, 1) => (3.0, 0.0, 0.0),
                    (12, _) => (0.0, 0.0, 2.0),
                    _ => (0.0, 0.0, 0.0),
                };
                let frame = scope::frame(step);
                scope::record_time("solve", 8.0);
                scope::record_time("io", 1.0 + io);
                scope::record_time("MPI_Wait", wait);
                frame.set("wall_step", 9.0 + io + wait + other);
            }
        }
    })
    .succeeds();

    let inspected = import(&scratch, "inspect traces --frames --json").succeeds();
    let frames = &inspected.json()["frames"];
    assert_eq!(frames["median_ns"], 9_000_000_000_i64);
    assert_eq!(
        frames["slowest"][0],
        json!({
            "step": 7, "rank": 0, "wall_ns": 12_500_000_000_i64, "mean_wall_ns": 12_250_000_000_i64,
            "cause": {
                "name": "io", "rank": 1, "exclusive_ns": 4_000_000_000_i64, "usual_ns": 1_000_000_000,
            },
        })
    );
    let text = import(&scratch, "inspect traces --frames")
        .succeeds()
        .stdout;
    let words = Vec::from_iter(text.split_whitespace()).join(" ");
    let rows = "7 12.5 s 1.39 io 1 4.00 s 1.00 s 12 11.0 s 1.22 (outside any region)";
    assert!(words.contains(rows), "{text}");
}

#[test]
fn a_wait_outside_all_regions_is_not_blamed_for_another_ranks_work() {
    let scratch = Scratch::new();
    program(&scratch, || {
        for rank in 0..2 {
            let _session = Config::new("traces/run").rank(rank).start().unwrap();
            for step in 0..9 {
                let (work, outside) = match (step, rank) {
                    (3, 0) => (0.0, 5.5),
                    (3, 1) => (5.0, 0.5),
                    (6, 1) => (1.0, 1.5),
                    _ => (0.0, 0.0),
                };
                let frame = scope::frame(step);
                scope::record_time("solve", 1.0 + work);
                frame.set("wall_step", 1.0 + work + outside);
            }
        }
    })
    .succeeds();

    let inspected = import(&scratch, "inspect traces --frames --json").succeeds();
    let slowest = &inspected.json()["frames"]["slowest"];
    let cause = &slowest[0]["cause"];
    assert_eq!(
        (&cause["name"], &cause["rank"]),
        (&json!("solve"), &json!(1))
    );
    assert_eq!(
        (&slowest[1]["step"], &slowest[1]["cause"]),
        (&json!(6), &json!(null))
    );
}

#[test]
fn frames_of_a_region_have_the_default_scalars_whatever_was_declared() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let _session = start(FrameOptions::new().scalars(&["energy"]));
        let frame = scope::frame(0);
        frame.set("energy", 3);
        (0..2).for_each(|_| crate::work("sweep"));
    })
    .succeeds();
    import(
        &scratch,
        "export frames-json traces --frame-region sweep -o a.json",
    )
    .succeeds();
    let export = read_json(scratch.join("a.json"));
    assert_eq!(scalar(&export, "step"), [0.0, 1.0]);
    assert_eq!(export["frame_metric_names"].as_array().unwrap().len(), 6);
}

#[test]
fn recursive_calls_make_one_frame() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let _session = start(FrameOptions::new());
        for _ in 0..3 {
            let _outer = scope::Region::new("step").enter();
            crate::work("step");
        }
    })
    .succeeds();
    import(
        &scratch,
        "export frames-json traces --frame-region step -o a.json",
    )
    .succeeds();
    let export = read_json(scratch.join("a.json"));
    assert_eq!(export["total_frames"], 3);
    assert_adds_up(&export, &inspect(scratch.join("traces")), |_| true);
}

#[test]
fn an_hdf5_profile_gives_the_same_frames_as_its_traces() {
    let scratch = Scratch::new();
    program(&scratch, || {
        let _session = start(FrameOptions::new().run_id("a").regions(["declared"]));
        let frame = scope::frame(5);
        frame.set("residual", 0.5);
        crate::work("solve");
    })
    .succeeds();
    import(&scratch, "traces -o profile.h5").succeeds();
    import(&scratch, "export frames-json traces -o a.json").succeeds();
    import(&scratch, "export frames-json profile.h5 -o b.json").succeeds();
    let export = read_json(scratch.join("b.json"));
    assert_eq!(scalar(&export, "residual"), [0.5]);
    assert_eq!(export, read_json(scratch.join("a.json")));
}
