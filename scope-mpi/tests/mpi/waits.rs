//! A planted delay is found, also when the ranks' clocks disagree.

use scope_tests::{Run, scope_import};
use serde_json::Value;

use crate::harness::{Job, alone, assert_all_matched, on_each_mpi, program, rows};

on_each_mpi!(
    a_planted_delay_is_blamed_on_its_rank,
    no_message_arrives_before_it_was_sent_when_clocks_are_offset_and_drift,
);

/// As in `late.c`. A busy machine can hold up the waiting ranks too, so half of it must be found.
const DELAY_NS: i64 = 250_000_000;

fn number(value: &Value) -> i64 {
    value.as_i64().expect("a number")
}

fn check_delays(report: &Value) {
    assert_all_matched(report);
    for (routine, kind, rank) in [
        ("MPI_Waitall", "late_sender", 2),
        ("MPI_Barrier", "collective", 3),
    ] {
        let mut waits = rows(&report["mpi"]["waits"]).iter();
        let wait = waits
            .find(|wait| wait["path"][0] == routine)
            .expect(routine);
        assert!(wait["kind"] == kind && wait["caused_by"] == rank, "{wait}");
        assert!(number(&wait["caused_ns"]) > DELAY_NS / 2, "{wait}");

        let mut regions = rows(&report["regions"]).iter();
        let region = regions.find(|region| region["name"] == routine).unwrap();
        assert!(
            number(&wait["wait_ns"]) <= number(&region["total_ns"]),
            "{wait}"
        );
    }
}

fn a_planted_delay_is_blamed_on_its_rank(job: Job) {
    job.compile("late.c", &[]);
    let report = job.trace(4);
    check_delays(&report);
    assert_eq!(
        report["mpi"]["clock_uncertainty_ns"], 0,
        "one host has one clock"
    );

    let text = scope_import()
        .arg("inspect")
        .arg(job.scratch.join("traces"))
        .succeeds()
        .stdout;
    let has_line = |words: &[&str]| text.lines().any(|l| words.iter().all(|w| l.contains(w)));
    assert!(
        has_line(&["late sender", "rank 2", "MPI_Waitall"]),
        "{text}"
    );
    assert!(has_line(&["Parallel efficiency", "load balance"]), "{text}");

    let mut import = scope_import();
    import
        .current_dir(job.scratch.path())
        .args(["traces", "-qo", "run.h5"])
        .succeeds();
    let from_hdf5 = job.inspect("run.h5");
    assert_eq!(from_hdf5["mpi"], report["mpi"]);
    assert_eq!(from_hdf5["messages"], report["messages"]);
}

fn no_message_arrives_before_it_was_sent_when_clocks_are_offset_and_drift(job: Job) {
    job.compile("late.c", &[]);
    let mut cc = job.scratch.command("cc");
    cc.args(["-shared", "-fPIC", "-o", "skew.so"])
        .arg(program("skew.c"))
        .succeeds();
    // Rank 0 is neither the earliest nor the latest, and the last rank shares no clock with it.
    let rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}";
    let skewed =
        format!("SKEW=$((({rank} + 1) % 4)) LD_PRELOAD=$PWD/skew.so:$LD_PRELOAD exec ./program");
    alone(|| job.preloading(4).args(["sh", "-c", &skewed]).succeeds());

    let first_time = |rank| job.messages(rank)[0].time;
    assert!(
        first_time(2) - first_time(3) > 2_999 * 1_000_000_000,
        "the clocks do differ"
    );
    let report = job.inspect("traces");
    check_delays(&report);
    assert!(number(&report["mpi"]["clock_uncertainty_ns"]) > 0);
    assert_eq!(rows(&report["messages"]).len(), 12);

    let mut export = scope_import();
    export
        .args(["export", "chrome", "-o", "-"])
        .arg(job.scratch.join("traces"));
    let chrome = export.succeeds().json();
    let arrows = rows(&chrome["traceEvents"])
        .iter()
        .filter(|event| event["ph"] == "f");
    assert_eq!(arrows.count(), 3 + 12);
}
