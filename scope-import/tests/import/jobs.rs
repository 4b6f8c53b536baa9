//! Directories that hold the traces of more than one job.

use std::fs::File;
use std::time::{Duration, SystemTime};

use scope_tests::{Run, Scratch};
use scope_trace::WallAnchor;
use serde_json::json;

use crate::support::{Cli, Trace, assert_has, assert_warns, run_of};

const SECOND: i64 = 1_000_000_000;
const CHECK: &str = "check run run --max-regression 5";

/// A rank that began at second `start`, and knows `facts`, which are written as `key=value ...`.
fn rank(id: i32, start: i64, facts: &str) -> Trace {
    let start = start * SECOND;
    Trace::threaded(id, &[("", vec![("work", (start, start + SECOND))])]).with(|extras| {
        let facts = facts
            .split_whitespace()
            .map(|fact| fact.split_once('=').unwrap());
        extras.metadata = facts
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        extras.wall_anchor = Some(WallAnchor {
            monotonic_ns: start,
            unix_ns: start,
        });
    })
}

fn launched(id: i32, start: i64, facts: &str) -> Trace {
    rank(id, start, &format!("launch_rank={id} {facts}"))
}

fn alone(id: i32, start: i64, facts: &str) -> Trace {
    rank(id, start, &format!("launch_rank=0 launch_size=1 {facts}"))
}

fn bare(id: i32, start: i64) -> Trace {
    Trace::new(id, &[("work", &[(start * SECOND, (start + 1) * SECOND)])])
}

fn date(scratch: &Scratch, rank: u32, seconds: u64) {
    let file = File::open(scratch.join(format!("run/p_rank0000{rank}.spt"))).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
        .unwrap();
}

#[test]
fn traces_that_say_they_are_of_an_earlier_job_are_refused_by_name() {
    for [latest, stale] in [
        [
            launched(0, 3, "launch_size=2"),
            launched(1, 1, "launch_size=4"),
        ],
        [launched(0, 3, "launch_id=b"), launched(1, 1, "launch_id=a")],
        [
            launched(0, 3, "launch_id=a mpi_id=2"),
            launched(1, 1, "launch_id=a mpi_id=1"),
        ],
        [rank(0, 3, "mpi_size=2"), rank(1, 1, "mpi_size=4")],
        [alone(0, 3, ""), launched(1, 1, "launch_size=2")],
        [launched(0, 3, "launch_size=2"), alone(1, 1, "")],
        [alone(0, 3, "job=b"), alone(1, 1, "job=a")],
    ] {
        let scratch = run_of([latest, stale]);
        for command in ["inspect run", "run -o p.h5", CHECK] {
            scratch.refuses(command, &["earlier job", "here: run/p_rank00001.spt;"]);
        }
        assert_eq!(scratch.json("run/p_rank00000.spt")["ranks"], json!([0]));
    }
}

#[test]
fn processes_that_were_given_their_ranks_make_one_run() {
    let second_launch = |id: i32| {
        rank(
            id,
            1,
            &format!("launch_rank={} launch_size=2 launch_id=b", id - 2),
        )
    };
    let first_launch = |id| launched(id, 3, "launch_size=2 launch_id=a");
    for traces in [
        vec![alone(0, 3, ""), alone(1, 1, "")],
        vec![
            alone(0, 3, "launch_id=a job=x"),
            alone(1, 1, "launch_id=b job=x"),
        ],
        vec![
            first_launch(0),
            first_launch(1),
            second_launch(2),
            second_launch(3),
        ],
        vec![launched(0, 3, "launch_id=a"), launched(1, 1, "launch_id=a")],
        vec![bare(0, 1), bare(1, 3)],
    ] {
        let scratch = run_of(traces);
        assert_eq!(scratch.json("run")["warnings"], json!([]));
        scratch.cli(CHECK).succeeds();
    }
}

#[test]
fn bare_traces_that_ended_before_the_run_began_are_warned_of_and_fail_a_check() {
    let scratch = run_of([bare(0, 3), bare(1, 3), bare(2, 1), bare(3, 1)]);
    scratch.cli("run -q -o p.h5").succeeds();
    for input in ["run", "p.h5"] {
        let files = "probably left run/p_rank00002.spt, run/p_rank00003.spt";
        assert_warns(&scratch.json(input), &["ranks 2-3 ended", files]);
        let check = format!("check {input} {input} --max-regression 5");
        let printed = scratch.cli(&check).fails();
        assert_eq!(printed.status.code(), Some(2));
        assert_has(
            &printed.stderr,
            &["probably has ranks 2-3 of an earlier job"],
        );
        scratch.cli(&check).args(["--ranks", "0-1"]).succeeds();
    }
}

#[test]
fn the_dates_of_the_files_tell_an_earlier_job_from_another_hosts_clock() {
    let scratch = run_of([bare(0, 3600), bare(1, 1)]);
    let date = |rank, seconds| date(&scratch, rank, seconds);
    date(0, 9000);
    date(1, 9000);
    scratch.cli(CHECK).succeeds();
    date(1, 3000);
    assert_has(&scratch.cli(CHECK).fails().stderr, &["probably has rank 1"]);
}

#[test]
fn a_long_job_that_is_rerun_at_once_is_not_taken_for_another_hosts_clock() {
    let lasting = |id, from, to| Trace::new(id, &[("work", &[(from * SECOND, to * SECOND)])]);
    let scratch = run_of([lasting(0, 61, 120), lasting(1, 1, 60)]);
    date(&scratch, 0, 9120);
    date(&scratch, 1, 9060);
    let inspected = scratch.json("run");
    assert_warns(&inspected, &["rank 1 ended 1.00 s before rank 0 began"]);
    assert_has(&scratch.cli(CHECK).fails().stderr, &["probably has rank 1"]);
}
