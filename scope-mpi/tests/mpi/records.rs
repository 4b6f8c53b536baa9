//! Receives that are easy to miss, and polls that are too many to keep.

use scope_tests::Run;
use scope_trace::{Message, MessageKind};
use serde_json::Value;

use crate::harness::{Job, alone, assert_all_matched, calls, on_each_mpi, rows};

on_each_mpi!(
    a_receive_keeps_its_place_however_it_completes,
    a_message_that_is_too_long_for_fortran_is_still_received,
    a_run_of_polls_takes_little_room_and_keeps_its_count_and_time,
);

/// What rank 0 took, in the order that it asked for it.
fn taken(job: &Job) -> Vec<Message> {
    let mut taken = job.messages(0);
    taken.retain(|it| matches!(it.kind, MessageKind::Receive | MessageKind::Abandoned));
    taken.sort_by_key(|it| it.order);
    assert!(
        taken.iter().all(|it| (it.peer, it.tag) == (1, 0)),
        "{taken:?}"
    );
    taken
}

fn a_receive_keeps_its_place_however_it_completes(job: Job) {
    job.compile("unseen.c", &[]);
    let report = job.trace(2);
    let taken = taken(&job);
    assert_eq!(
        (taken.len(), taken[0].kind),
        (9, MessageKind::Abandoned),
        "{taken:?}"
    );
    // MPIs differ in the size that they report of a message that was cut.
    assert_eq!(
        [1, 2, 6, 7, 8].map(|nth| taken[nth].bytes),
        [8, 12, 28, 32, 36]
    );
    assert_all_matched(&report);
}

fn a_message_that_is_too_long_for_fortran_is_still_received(job: Job) {
    job.compile("truncated.f90", &[]);
    assert_all_matched(&job.trace(2));
    assert_eq!(taken(&job).len(), 5);
}

fn a_run_of_polls_takes_little_room_and_keeps_its_count_and_time(job: Job) {
    job.compile("polls.c", &["-g"]);
    for mode in ["SCOPE_JOURNAL=0", "SCOPE_JOURNAL=1", "SCOPE_SUMMARY=1"] {
        let printed = alone(|| job.preloading(2).args([mode, "./program"]).succeeds());
        let (rounds, loop_ns) = printed.stdout.trim().split_once(' ').unwrap();
        let [rounds, loop_ns] = [rounds, loop_ns].map(|it| it.parse::<u64>().unwrap());
        let report = job.inspect("traces");
        let counts = ["MPI_Test", "MPI_Iprobe"].map(|name| calls(&report, name));
        assert_eq!(counts, [2 * rounds, rounds], "{mode}");

        let is_poll = |it: &&Value| it["call"] == "MPI_Test" || it["call"] == "MPI_Iprobe";
        let sites = Vec::from_iter(rows(&report["mpi"]["sites"]).iter().filter(is_poll));
        let all = |key| Vec::from_iter(sites.iter().filter_map(|it| it[key].as_u64()));
        assert_eq!(all("calls"), [rounds; 3], "{mode}");
        let inside_ns: u64 = all("total_ns").iter().sum();
        assert!(
            loop_ns / 8 < inside_ns && inside_ns < loop_ns,
            "{inside_ns} of {loop_ns}"
        );
        if !mode.contains("SUMMARY") {
            assert_all_matched(&report);
            let waited_ns: u64 = all("wait_ns").iter().sum();
            assert!(inside_ns / 4 < waited_ns, "{waited_ns} of {inside_ns}");
        }
        let trace = job.scratch.join("traces/run_rank00000.spt");
        assert!(trace.metadata().unwrap().len() < 16 << 10, "{mode}");
    }
}
