//! When `check` passes, fails and refuses.

use scope_tests::{Run, Scratch, root};
use serde_json::json;

use crate::runs::*;
use crate::support::*;

/// For each time, a run by the name `t<time>` with one call that takes so long.
fn timed(times: &[i64]) -> Scratch {
    let scratch = Scratch::new();
    for &ns in times {
        save(&scratch, &format!("t{ns}"), [sequence(0, &[("solve", ns)])]);
    }
    scratch
}

/// The exit status of a check with a budget of 10%.
fn status(scratch: &Scratch, arguments: &str) -> i32 {
    let mut check = scratch.cli(&format!("check --max-regression 10 {arguments}"));
    check.output().unwrap().status.code().unwrap()
}

#[test]
fn growth_up_to_the_budget_passes_and_a_nanosecond_more_fails() {
    let scratch = timed(&[500, 1000, 1100, 1101]);
    let statuses = ["t500", "t1100", "t1101"].map(|run| status(&scratch, &format!("t1000 {run}")));
    assert_eq!(statuses, [0, 0, 1]);
    let failed = scratch
        .cli("check t1000 t1101 --max-regression 10%")
        .fails();
    assert_has(
        &failed.stdout,
        &["REGRESSION", "FAIL, with a budget of 10%: solve"],
    );
}

#[test]
fn growth_up_to_the_floor_passes() {
    let scratch = timed(&[1000, 3000]);
    assert_eq!(status(&scratch, "t1000 t3000 --floor 2us"), 0);
    assert_eq!(status(&scratch, "t1000 t3000 --floor 1999ns"), 1);
    let check = "check t1000 t3000 --max-regression 10";
    scratch.refuses(&format!("{check} --floor 5"), &["needs a unit"]);
    scratch.refuses(
        &format!("{check} --floor 5ms --metric calls"),
        &["has no unit"],
    );
}

#[test]
fn a_budget_that_nothing_could_exceed_is_refused() {
    let scratch = timed(&[1000]);
    for budget in ["nan", "inf", "-5", "ten"] {
        let printed = scratch
            .cli(&format!("check t1000 t1000 --max-regression {budget}"))
            .fails();
        assert_eq!(printed.status.code(), Some(2));
        assert_has(&printed.stderr, &["expected a percentage"]);
    }
}

#[test]
fn a_change_inside_the_spread_of_the_runs_is_no_regression() {
    let scratch = timed(&[100, 101, 102, 130, 140, 150, 200, 400]);
    let check = |base: &[i64], candidate: &[i64]| {
        let base = base.iter().map(|ns| format!("--base t{ns} "));
        let candidate = candidate.iter().map(|ns| format!("--candidate t{ns} "));
        status(&scratch, &String::from_iter(base.chain(candidate)))
    };
    assert_eq!(
        check(&[100, 102, 140], &[130, 150, 200]),
        0,
        "the ranges overlap"
    );
    assert_eq!(check(&[100, 130], &[140]), 0, "the base varies by more");
    assert_eq!(check(&[100, 101, 102], &[100, 101, 400]), 0, "one outlier");
    assert_eq!(check(&[100, 101, 102], &[130, 140, 150]), 1);
    assert_eq!(
        check(&[100, 101, 102], &[150, 200, 400]),
        1,
        "erratic, but always slower"
    );
}

#[test]
fn time_cannot_hide_in_a_new_region_or_under_the_floor() {
    let scratch = Scratch::new();
    save(&scratch, "base", [sequence(0, &[("a", 1000), ("b", 1000)])]);
    save(
        &scratch,
        "split",
        [sequence(0, &[("a", 1000), ("b", 400), ("c", 600)])],
    );
    save(
        &scratch,
        "added",
        [sequence(0, &[("a", 1000), ("b", 1000), ("c", 600)])],
    );
    save(
        &scratch,
        "crept",
        [sequence(0, &[("a", 1400), ("b", 1400)])],
    );
    assert_eq!(status(&scratch, "base split"), 0);
    assert_eq!(status(&scratch, "base split --fail-on-new"), 1);
    assert_eq!(status(&scratch, "added base"), 0);
    assert_eq!(status(&scratch, "added base --fail-on-gone"), 1);
    assert_eq!(status(&scratch, "base added"), 1);
    assert_eq!(status(&scratch, "base added --metric total"), 1);
    assert_eq!(status(&scratch, "base added --include ^a$"), 0);
    assert_eq!(status(&scratch, "base crept --floor 500ns"), 1);
}

#[test]
fn whatever_is_missing_never_passes() {
    let scratch = Scratch::new();
    save(&scratch, "base", [0, 1, 2].map(nested));
    save(
        &scratch,
        "empty",
        [0, 1, 2].map(|rank| Trace::new(rank, &[])),
    );
    save(&scratch, "gap", [0, 2].map(nested));
    save(&scratch, "short", [0, 1].map(nested));
    save(&scratch, "idle", [nested(0), nested(1), Trace::new(2, &[])]);
    save(
        &scratch,
        "other",
        [0, 1, 2].map(|rank| sequence(rank, &[("x", 1)])),
    );
    save(
        &scratch,
        "dropped",
        [0, 1, 2].map(|rank| nested(rank).with(|extras| extras.dropped = 1)),
    );
    let sized = nested(0).with(|extras| _ = extras.metadata.insert("mpi_size".into(), "2".into()));
    save(&scratch, "sized", [sized]);
    for (arguments, cause) in [
        ("base empty", "the candidate empty is empty"),
        ("empty base", "the base empty is empty"),
        ("base gap", "lacks rank 1"),
        ("gap gap --allow-resize", "lacks rank 1"),
        ("sized sized", "lacks rank 1"),
        (
            "base short",
            "has ranks 0-1, but the base base has ranks 0-2",
        ),
        ("short base", "has ranks 0-2, but"),
        ("base idle", "no calls on rank 2"),
        ("base other", "no region in common"),
        ("base dropped", "dropped 3 calls"),
        ("base base --include kernle", "matches no region"),
        (
            "base base --include step --include kernle",
            "--include kernle",
        ),
        ("base base --exclude .", "matches no region"),
        ("base base --ranks 7", "matches nothing"),
        ("short short --ranks 0-2", "lacks rank 2"),
        ("base base --salvage", "no --salvage"),
        ("--base base", "no candidate"),
    ] {
        let printed = scratch
            .cli(&format!("check --max-regression 10 {arguments}"))
            .fails();
        assert_eq!(
            (printed.status.code(), &*printed.stdout),
            (Some(2), ""),
            "{arguments}"
        );
        assert_has(&printed.stderr, &[cause]);
    }
    assert_eq!(status(&scratch, "base short --allow-resize"), 0);
    assert_eq!(status(&scratch, "base short --allow-resize --ranks 0-2"), 0);
    assert_eq!(status(&scratch, "base gap --ranks 0,2"), 0);
}

#[test]
fn the_snapshot_of_a_run_that_has_not_finished_never_passes() {
    let scratch = Scratch::new();
    let config = scope::Config::new(scratch.join("run/p")).rank(0);
    let session = config.journal(true).start().unwrap();
    scope::Region::new("solve").enter().stop();
    session.flush().unwrap();
    scratch.text("run -q -o early.h5");
    for input in ["run", "run/p_rank00000.spt", "early.h5"] {
        let check = format!("check {input} {input} --max-regression 10");
        let printed = scratch.cli(&check).fails();
        assert_eq!(printed.status.code(), Some(2));
        assert_has(
            &printed.stderr,
            &["is a snapshot", "scope-import recover run"],
        );
    }
    session.finish().unwrap();
    assert_eq!(status(&scratch, "run run"), 0);
}

#[test]
fn a_salvaged_profile_passes_only_if_it_lost_no_call() {
    let scratch = Scratch::new();
    let trace = |end| Trace::new(0, &[("a", &[(10, 20), (30, end)])]);
    save(&scratch, "base", [trace(40)]);
    let whole = trace(40).bytes();
    for (bytes, expected) in [
        (whole[..whole.len() - 1].to_vec(), 2),
        (trace(29).bytes(), 2),
        ([&whole[..], b"trailing"].concat(), 0),
    ] {
        scratch.write("damaged.spt", bytes);
        scratch.text("damaged.spt --salvage -q -o salvaged.h5");
        assert_eq!(status(&scratch, "base salvaged.h5"), expected);
    }
}

#[test]
fn json_gives_the_verdict_and_the_numbers_behind_it() {
    let scratch = timed(&[1000, 1500]);
    let check = scratch
        .cli("check t1000 t1500 --max-regression 10 --json")
        .fails()
        .json();
    assert_eq!(
        (&check["passed"], &check["failed"]),
        (&json!(false), &json!(["solve", "(all regions)"]))
    );
    assert_eq!(
        check["regions"],
        json!([{
            "name": "solve", "file": "a.f90", "line": 1, "throttled": false,
            "base": {"median": 1000.0, "min": 1000.0, "max": 1000.0, "calls": 1.0},
            "candidate": {"median": 1500.0, "min": 1500.0, "max": 1500.0, "calls": 1.0},
            "change": 500.0, "percent": 50.0, "within_spread": false, "verdict": "regression",
        }])
    );
}

#[test]
fn a_closed_pipe_does_not_hide_a_regression() {
    let scratch = timed(&[1000, 1500]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let printed = scratch
        .cli("check t1000 t1500 --max-regression 10")
        .stdout(writer)
        .fails();
    assert_eq!((printed.status.code(), &*printed.stderr), (Some(1), ""));
}

#[test]
fn twice_the_cells_is_a_regression_of_cloverleaf_and_its_own_profile_is_none() {
    let scratch = cloverleaf("base");
    let mut check = scratch.cli("check --max-regression 10 --floor 5ms run");
    let printed = check
        .arg(root().join("tests/fixtures/cloverleaf/bigger"))
        .fails();
    assert_eq!(printed.status.code(), Some(1));
    scratch.cli("run -q -o run.h5").succeeds();
    scratch
        .cli("check run run.h5 --max-regression 0")
        .succeeds();
    scratch
        .cli("check run.h5 run --max-regression 0")
        .succeeds();
}
