//! A job that hangs says what each rank waits for, while it runs and after it was killed.

use std::process::Stdio;
use std::time::{Duration, Instant};

use scope_tests::{Run, scope_import};
use serde_json::{Value, json};

use crate::harness::{Job, alone, on_each_mpi, rows};

on_each_mpi!(
    only_the_waits_that_can_never_end_are_called_a_deadlock,
    a_cycle_that_could_still_end_is_only_probably_a_deadlock,
);

fn is_settled(report: &Value) -> bool {
    let count = |key: &str| report[key].as_array().map_or(0, Vec::len);
    count("waiting") == 9
        && count("deadlocks") == 2
        && report["waiting"][0]["waited_ns"].as_i64() > Some(1_600_000_000)
}

fn check(report: &Value) {
    let first = |waiting: &Value| {
        let it = &waiting["operations"][0];
        json!([
            waiting["call"],
            it["peer"],
            it["tag"],
            it["communicator"],
            it["matched"],
            it["missing_count"]
        ])
    };
    let world = "MPI_COMM_WORLD";
    let expected = json!([
        ["MPI_Send", 1, 5, "pair", false, 0],
        ["MPI_Send", 0, 5, "pair", false, 0],
        ["MPI_Waitall", 7, 1, world, true, 0],
        ["MPI_Barrier", null, null, "pair", false, 1],
        ["MPI_Recv", "any", 3, world, false, 0],
        ["MPI_Recv", 4, "any", world, false, 0],
        ["MPI_Waitany", 0, 1, world, false, 0],
        ["MPI_Iprobe", 0, 4, world, false, 0],
        ["MPI_Finalize", null, null, world, false, 9],
    ]);
    assert_eq!(
        Value::from_iter(rows(&report["waiting"]).iter().map(first)),
        expected
    );
    let deadlocks = json!([
        {"cycle": [0, 1], "behind": [9], "proven": true},
        {"cycle": [2, 3], "behind": [], "proven": true},
    ]);
    assert_eq!(report["deadlocks"], deadlocks);
    assert_eq!(report["findings"][0]["rule"], "deadlock");
}

/// The live view of a program that hangs, once it `is_settled`. The job is then stopped.
fn watch(job: &Job, ranks: usize, is_settled: impl Fn(&Value) -> bool) -> Value {
    let mut launcher = job.preloading(ranks);
    launcher.args(["SCOPE_JOURNAL=1", "./program"]);
    let mut launcher = launcher
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (traces, start) = (job.scratch.join("traces"), Instant::now());
    let mut live = Value::Null;
    while !is_settled(&live) && start.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(300));
        let printed = scope_import()
            .args(["inspect", "--json"])
            .arg(&traces)
            .output();
        live = serde_json::from_slice(&printed.unwrap().stdout).unwrap_or_default();
    }
    // `Child::kill` would give the launcher no time to end its ranks.
    let stop = format!("kill {}", launcher.id());
    job.scratch.command("sh").args(["-c", &stop]).succeeds();
    launcher.wait().unwrap();
    live
}

fn a_cycle_that_could_still_end_is_only_probably_a_deadlock(job: Job) {
    job.compile("suspects.c", &[]);
    let live = alone(|| watch(&job, 4, |report| report["deadlocks"][1].is_object()));
    let deadlocks = json!([
        {"cycle": [0, 1], "behind": [], "proven": false},
        {"cycle": [2, 3], "behind": [], "proven": false},
    ]);
    assert_eq!(live["deadlocks"], deadlocks);
    let says = |nth: usize, words| live["findings"][nth].to_string().contains(words);
    assert!(says(0, "give up") && says(1, "buffer"), "{live}");
    let path = live["mpi"]["critical_path"].to_string();
    assert!(
        path.contains("path_ns") && !path.contains("MPI_Wait"),
        "{path}"
    );
}

fn only_the_waits_that_can_never_end_are_called_a_deadlock(job: Job) {
    job.compile("hang.c", &["-g"]);
    check(&alone(|| watch(&job, 10, is_settled)));

    job.await_killed_ranks();
    let traces = job.scratch.join("traces");
    let recovered = scope_import().arg("recover").arg(&traces).succeeds().stdout;
    let shown = scope_import().arg("inspect").arg(&traces).succeeds().stdout;
    for text in [recovered, shown] {
        let has = |words: &[&str]| {
            text.lines()
                .any(|line| words.iter().all(|it| line.contains(it)))
        };
        assert!(
            has(&[
                "rank 0 ",
                "rank 1 to receive tag 5",
                "pair",
                "main (hang.c:45)"
            ]),
            "{text}"
        );
        assert!(
            has(&["in a deadlock: rank 0 waits in", "MPI_Send"]),
            "{text}"
        );
    }
    check(&job.inspect("traces"));
}
