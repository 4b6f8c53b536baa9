//! Every command takes a window, says so, and refuses one that makes no sense.

use std::fs;

use scope_tests::Run;
use scope_trace::tree::{Node, Stats};
use scope_trace::{Invocations, Summary};

use super::runs::{solver, stepper};
use crate::support::*;

#[test]
fn every_command_leaves_out_what_is_not_in_the_window_and_names_it() {
    let scratch = run_of([solver()]);
    for (command, has_heading) in [
        ("inspect", true),
        ("inspect --json", true),
        ("import -o w.h5", true),
        ("diff run", true),
        ("diff --json run", true),
        ("check --max-regression 0 run", true),
        ("report -o -", true),
        ("export chrome", true),
        ("export timeline", true),
        ("export flamegraph", true),
        ("export json --calls", true),
        ("export csv", false),
        ("export folded", false),
    ] {
        assert_has(&scratch.text(&format!("{command} run")), &["setup"]);
        let text = scratch.text(&format!("{command} run --within step"));
        assert!(
            text.contains("kernel") && !text.contains("setup"),
            "{command}:\n{text}"
        );
        assert_eq!(
            text.contains("within step"),
            has_heading,
            "{command}:\n{text}"
        );
    }

    let speedscope = scratch
        .cli("export speedscope run --within step")
        .succeeds()
        .json();
    assert_eq!(speedscope["name"], "run (window: within step)");
    assert_eq!(speedscope["profiles"][0]["endValue"], 300);
    assert_eq!(
        speedscope["profiles"][0]["events"]
            .as_array()
            .unwrap()
            .len(),
        12
    );

    scratch.text("export parquet run --within step -o calls.parquet");
    let parquet = fs::read(scratch.join("calls.parquet")).unwrap();
    let parquet = String::from_utf8_lossy(&parquet);
    assert!(parquet.contains(r#""window":"within step""#) && !parquet.contains("setup"));

    scratch.text("plot run --within step");
    let plot = fs::read_to_string(scratch.join("plots/durations.svg")).unwrap();
    assert!(plot.contains("window: within step") && !plot.contains("setup"));
}

#[test]
fn an_empty_window_is_an_error_that_gives_the_range_of_the_run() {
    let scratch = run_of([stepper(0, &[0, 100, 200, 410])]);
    for window in [
        "--from 1s",
        "--from 50ns --to 20ns",
        "--from 92ns --to 98ns",
        "--to 0",
        "--steps 3-9",
    ] {
        for command in ["inspect", "import", "report", "export csv", "diff run"] {
            scratch.refuses(
                &format!("{command} run {window}"),
                &["holds no call", "from 0 to 400 ns"],
            );
        }
    }
    scratch.refuses("inspect run --steps 3-9", &["steps 3-9", "has steps 10-12"]);
    scratch.refuses("inspect run --within sol", &["no region \"sol\"", "solve"]);
    assert!(!scratch.join("profiling_data.h5").exists());
}

#[test]
fn a_window_is_of_one_kind_and_well_formed() {
    let scratch = run_of([solver()]);
    for (arguments, fault) in [
        ("inspect run --from 1ns --steps 1", "cannot be used with"),
        ("inspect run --within step --to 1s", "cannot be used with"),
        ("inspect run --within step --steps 1", "cannot be used with"),
        ("inspect run --from soon", "such as 1.5s"),
        ("inspect run --steps 5-2", "such as 10-20"),
        ("diff run run --frame-region step", "what --steps counts"),
    ] {
        assert_has(&scratch.cli(arguments).fails().stderr, &[fault]);
    }
}

#[test]
fn a_summary_has_no_window() {
    let trees = vec![vec![Node::new(None, 0, Stats::of_call(0, 10, 10))]];
    let mut trace = Trace::threaded(0, &[("", vec![("a", (0, 10))])]).with(|extras| {
        extras.slices.clear();
        extras.summary = Some(Summary {
            trees,
            ..Summary::default()
        });
    });
    trace.regions.clear();
    let scratch = run_of([trace]);
    for window in ["--from 1ns", "--steps 0", "--within a"] {
        scratch.refuses(
            &format!("inspect run {window}"),
            &["a window needs single calls", "summary"],
        );
    }
}

#[test]
fn futures_that_are_known_only_as_totals_are_left_out_with_a_warning() {
    let futures = Invocations {
        count: 3,
        wall_ns: 900,
        ..Invocations::default()
    };
    let scratch = run_of([solver().with(|extras| extras.totals.invocations.push(futures))]);
    assert_has(&scratch.text("inspect run"), &["invocations"]);
    assert!(
        !scratch
            .text("inspect run --from 500ns")
            .contains("invocations")
    );
    assert_warns(&scratch.json("run --from 500ns"), &["futures"]);
}

#[test]
fn an_imported_window_never_passes_for_a_whole_run() {
    let scratch = run_of([solver()]);
    scratch.text("import run --within step -o w.h5");
    scratch.text("import w.h5 -o again.h5");
    for profile in ["w.h5", "again.h5"] {
        assert_warns(&scratch.json(profile), &["only a window", "within step"]);
        assert_has(
            &scratch.text(&format!("inspect {profile}")),
            &["window     within step"],
        );
        let printed = scratch
            .cli(&format!("check run {profile} --max-regression 5"))
            .fails();
        assert_eq!(printed.status.code(), Some(2));
        assert_has(
            &printed.stderr,
            &["is a window (within step), but the base run is a whole run"],
        );
    }
    scratch.text("check w.h5 again.h5 --max-regression 0");
    let library = scope_import::Run::open([scratch.join("w.h5")]).unwrap();
    assert_has(&library.warnings()[0], &["only a window"]);

    scratch.text("import w.h5 --within kernel -o inner.h5");
    let json = scratch.json("inner.h5");
    assert_warns(&json, &["within kernel, of within step"]);
    assert_eq!(json["wall_ns"], 180);
}

#[test]
fn check_refuses_a_candidate_that_lacks_some_of_the_steps() {
    let scratch = run_of([stepper(0, &[0, 100, 200, 300])]);
    fs::rename(scratch.join("run"), scratch.join("base")).unwrap();
    stepper(0, &[0, 100, 250]).write(&scratch);
    scratch.refuses(
        "check base run --steps 11-12 --max-regression 5",
        &["(step 11)", "(steps 11-12)"],
    );
    scratch.text("check base run --steps 10 --max-regression 5");
    let printed = scratch
        .cli("check base run --steps 11 --max-regression 5")
        .fails();
    assert_eq!(printed.status.code(), Some(1));
}
