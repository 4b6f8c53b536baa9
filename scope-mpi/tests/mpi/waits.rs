//! A planted delay is found, also when the ranks' clocks disagree.

use scope_tests::{Run, root, scope_import};
use serde_json::Value;

use crate::causes::assert_adds_up;
use crate::harness::{
    Job, OPEN_MPI, alone, assert_all_matched, on_each_mpi, program, rows, traffic,
};

on_each_mpi!(
    each_kind_of_wait_is_found_in_its_routine_and_traced_to_the_rank_that_slept,
    a_planted_delay_is_blamed_on_its_rank,
    no_message_arrives_before_it_was_sent_when_clocks_are_offset_and_drift,
);

/// As in `late.c`. Clocks that disagree blur it, so half of it must be found.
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

    // Some of these windows begin inside calls that wait.
    let wall_ns = number(&report["wall_ns"]);
    for tenths in 1..10 {
        let from = format!("--from={}ns", wall_ns * tenths / 10);
        let mut inspect = scope_import();
        inspect
            .args(["inspect", "--json", &from])
            .arg(job.scratch.join("traces"));
        let window: Value = serde_json::from_str(&inspect.succeeds().stdout).unwrap();
        let sites = rows(&window["mpi"]["sites"]).iter();
        let at_sites: i64 = sites.map(|site| number(&site["wait_ns"])).sum();
        assert_eq!(at_sites, window["mpi"]["wait_ns"], "{from}");
    }

    let mut import = scope_import();
    import
        .current_dir(job.scratch.path())
        .args(["traces", "-qo", "run.h5"])
        .succeeds();
    let from_hdf5 = job.inspect("run.h5");
    assert_eq!(from_hdf5["mpi"], report["mpi"]);
    assert_eq!(from_hdf5["messages"], report["messages"]);
}

fn each_kind_of_wait_is_found_in_its_routine_and_traced_to_the_rank_that_slept(job: Job) {
    job.compile("why.c", &[]);
    let report = job.trace(4);
    let mpi = &report["mpi"];
    assert_all_matched(&report);
    assert_adds_up(mpi);
    // The delays are 150 ms, of which a busy machine may leave little, and a loop of polls less.
    for (routine, kind, waits_for, root, least_ms) in [
        ("MPI_Send", "late_receiver", Some(1), 1, 40),
        ("MPI_Wait", "late_receiver", Some(2), 2, 40),
        ("MPI_Scan", "scan", Some(2), 2, 40),
        ("MPI_Neighbor_allgather", "neighbourhood", Some(3), 3, 40),
        ("MPI_Probe", "late_sender", None, 3, 80),
        ("MPI_Test", "late_sender", Some(1), 3, 5),
    ] {
        let is_it = |wait: &&Value| wait["path"][0] == routine && wait["kind"] == kind;
        let wait = rows(&mpi["waits"]).iter().find(is_it).expect(routine);
        assert!(
            waits_for.is_none_or(|rank| wait["caused_by"] == rank),
            "{wait}"
        );
        assert_eq!(wait["root_rank"], root, "{wait}");
        assert!(number(&wait["root_ns"]) > least_ms * 1_000_000, "{wait}");
    }

    assert!(
        mpi["one_sided_bytes"] == 4 * 300 && mpi["file_bytes"] == 4 * 5000,
        "{mpi}"
    );
    let mut volumes = rows(&mpi["volumes"]).iter();
    let row = volumes
        .find(|row| row["path"][0] == "MPI_Neighbor_allgather")
        .unwrap();
    assert!(
        row["communicator"] == "line (ranks 0-3)" && row["count"] == 4,
        "{row}"
    );
}

#[test]
fn a_communicator_keeps_its_name_after_a_reset_and_in_the_profile_of_a_window() {
    let job = OPEN_MPI.job();
    let wrappers = OPEN_MPI.wrappers().display();
    let flags = ["-L", "-Wl,-rpath,"].map(|flag| format!("{flag}{wrappers}"));
    let mut compiler = job.compiler(program("named.c"));
    compiler.arg("-I").arg(root().join("scope-fortran/include"));
    compiler.args(flags).arg("-lscope_mpi").succeeds();
    std::fs::create_dir(job.scratch.join("traces")).unwrap();
    alone(|| job.launcher(2).arg("./program").succeeds());
    let mut import = scope_import();
    import.args(["traces", "--within", "late", "-o", "late.h5"]);
    import.current_dir(job.scratch.path()).succeeds();

    for (input, count) in [("traces", 4), ("late.h5", 2)] {
        let report = job.inspect(input);
        let volumes = rows(&report["mpi"]["volumes"]);
        let counts = volumes.iter().map(|row| number(&row["count"]));
        assert_eq!(counts.sum::<i64>(), count, "{input}");
        for row in volumes {
            assert_eq!(row["communicator"], "pair (ranks 0-1)", "{input}");
        }
    }
}

#[test]
fn volumes_are_those_that_open_mpi_counts_itself() {
    let job = OPEN_MPI.job();
    job.compile("volumes.c", &[]);
    let mut launcher = job.preloading(3);
    launcher.envs([
        ("OMPI_MCA_pml", "ob1,monitoring"),
        ("OMPI_MCA_pml_monitoring_enable", "2"),
        ("OMPI_MCA_pml_monitoring_enable_output", "3"),
        ("OMPI_MCA_pml_monitoring_filename", "counted"),
    ]);
    // Open MPI would count the wrappers' own messages too.
    alone(|| launcher.args(["SCOPE_MPI_SYNC=0", "./program"]).succeeds());

    // A line is a letter, the sender, the receiver, `N bytes`, `N msgs sent` and more.
    let (mut sent, mut collective) = (Vec::new(), 0);
    for rank in 0..3 {
        let text = std::fs::read_to_string(job.scratch.join(format!("counted.{rank}.prof")));
        for line in text.unwrap().lines() {
            let numbers = line
                .split_whitespace()
                .filter_map(|it| it.parse::<u64>().ok());
            match (line.split('\t').next(), &Vec::from_iter(numbers)[..]) {
                (Some("E"), &[from, to, bytes, count, ..]) => sent.push([from, to, count, bytes]),
                (Some("C"), &[_, _, bytes, ..]) => collective += bytes,
                _ => {}
            }
        }
    }
    let report = job.inspect("traces");
    assert_eq!((traffic(&report), sent.len()), (sent, 3));
    // It counts a contribution once for each of the two other ranks.
    assert_eq!(
        2 * number(&report["mpi"]["collective_bytes"]),
        collective as i64
    );
    let classes = rows(&report["mpi"]["message_sizes"]).iter();
    let classes = classes.filter(|class| class["kind"] == "point_to_point");
    let counts = Vec::from_iter(classes.map(|class| number(&class["count"])));
    assert_eq!(counts, [4, 3, 4, 5, 3, 3, 4, 4]);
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
