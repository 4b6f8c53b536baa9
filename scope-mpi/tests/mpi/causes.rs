//! Kinds of wait, root causes and the critical path, on traces whose every nanosecond is chosen.

use scope_tests::{Run, Scratch, inspect, scope_import};
use scope_trace::Message;
use scope_trace::MessageKind::{Collective, Posted, Receive, Send, Sent};
use serde_json::{Value, json};

use crate::analysis::{BOTH, Call, write};
use crate::harness::rows;

/// The columns `keys` of a list.
fn columns<const N: usize>(list: &Value, keys: [&str; N]) -> Value {
    let row = |row: &Value| Value::from_iter(keys.map(|key| row[key].clone()));
    rows(list).iter().map(row).collect()
}

#[track_caller]
pub fn assert_adds_up(mpi: &Value) {
    let number = |value: &Value| value.as_i64().unwrap();
    let sum = |list: &Value, key: &str| rows(list).iter().map(|it| number(&it[key])).sum::<i64>();
    let waits = sum(&mpi["waits"], "wait_ns");
    let parts = waits + number(&mpi["transfer_ns"]) + number(&mpi["unexplained_ns"]);
    assert_eq!(parts, sum(&mpi["ranks"], "mpi_ns"), "{mpi}");
    assert_eq!(parts, mpi["time_ns"], "{mpi}");
    assert_eq!(waits, sum(&mpi["root_causes"], "wait_ns"), "{mpi}");
}

fn analyse(ranks: &[&[Call]]) -> Value {
    let mpi = inspect(write(ranks).path())["mpi"].take();
    assert_adds_up(&mpi);
    mpi
}

fn waits(mpi: &Value) -> Value {
    columns(&mpi["waits"], ["kind", "wait_ns", "caused_by"])
}

fn causes(mpi: &Value) -> Value {
    columns(
        &mpi["root_causes"],
        ["rank", "region", "wait_ns", "direct_ns"],
    )
}

fn printed(traces: &Scratch, options: &[&str]) -> scope_tests::Printed {
    let mut command = scope_import();
    command.arg("inspect").arg(traces.path());
    command.args(options).succeeds()
}

#[test]
fn a_send_waits_for_its_receive_only_if_it_lasts_until_that_is_posted() {
    let mpi = analyse(&[
        &[
            ("MPI_Send", 10, 110, &[(Send, 1, 0, 1)]),
            ("MPI_Send", 120, 125, &[(Send, 1, 0, 2)]),
            ("MPI_Isend", 300, 302, &[(Send, 1, 0, 3)]),
            ("MPI_Wait", 310, 500, &[(Sent, 1, 0, 3)]),
        ],
        &[
            ("MPI_Recv", 100, 110, &[(Receive, 0, 0, 1)]),
            ("MPI_Recv", 200, 205, &[(Receive, 0, 0, 2)]),
            ("MPI_Irecv", 350, 352, &[(Posted, 0, 0, 3)]),
            ("MPI_Wait", 360, 500, &[(Receive, 0, 0, 3)]),
        ],
    ]);
    let expected = json!([["late_receiver", 90, 1], ["late_receiver", 40, 1]]);
    assert_eq!((waits(&mpi), &mpi["unexplained_ns"]), (expected, &json!(0)));
}

#[test]
fn a_send_waits_for_a_receiver_that_has_posted_and_stays_out_of_mpi() {
    let mpi = analyse(&[
        &[("MPI_Send", 20, 1010, &[(Send, 1, 0, 1)])],
        &[
            ("MPI_Irecv", 10, 12, &[(Posted, 0, 0, 1)]),
            ("MPI_Wait", 1000, 1010, &[(Receive, 0, 0, 1)]),
        ],
    ]);
    assert_eq!(waits(&mpi), json!([["late_receiver", 980, 1]]));
}

#[test]
fn a_receiver_that_has_posted_takes_its_message_in_whichever_call_it_makes_next() {
    const MS: i64 = 1_000_000;
    let exchange = |back: i64, pause: i64| {
        analyse(&[
            &[("MPI_Send", 20, 10 * MS, &[(Send, 1, 0, 1)])],
            &[
                ("MPI_Irecv", 10, 12, &[(Posted, 0, 0, 1)]),
                ("MPI_Allreduce", back, 11 * MS, &[(Collective, -1, BOTH, 1)]),
                ("MPI_Wait", 11 * MS + pause, 12 * MS, &[(Receive, 0, 0, 1)]),
            ],
        ])
    };
    let (late, prompt) = (exchange(9 * MS, MS / 2), exchange(30, 1));
    assert_eq!(waits(&late), json!([["late_receiver", 9 * MS - 20, 1]]));
    assert_eq!(waits(&prompt), json!([]));
    assert!(late["unexplained_ns"] == 0 && prompt["unexplained_ns"] == 0);
}

#[test]
fn an_instant_in_which_a_call_waits_for_a_sender_and_a_receiver_counts_once() {
    let mpi = analyse(&[
        &[(
            "MPI_Sendrecv",
            10,
            110,
            &[(Send, 2, 0, 1), (Receive, 1, 0, 2)],
        )],
        &[("MPI_Send", 40, 45, &[(Send, 0, 0, 1)])],
        &[("MPI_Recv", 100, 110, &[(Receive, 0, 0, 1)])],
    ]);
    let expected = json!([["late_receiver", 60, 2], ["late_sender", 30, 1]]);
    assert_eq!((waits(&mpi), &mpi["transfer_ns"]), (expected, &json!(25)));
}

#[test]
fn time_that_no_record_explains_is_not_passed_off_as_transfer() {
    const MS: i64 = 1_000_000;
    let mpi = analyse(&[
        &[
            ("MPI_Send", 10, MS + 10, &[(Send, 1, 0, 1)]),
            ("MPI_Win_lock", 2 * MS, 2 * MS + 70, &[]),
        ],
        &[("MPI_Recv", 3 * MS, 3 * MS + 5, &[(Receive, 0, 0, 1)])],
    ]);
    assert!(
        mpi["unexplained_ns"] == MS + 70 && mpi["transfer_ns"] == 5,
        "{mpi}"
    );
}

#[test]
fn a_scan_waits_for_the_ranks_before_it_and_a_neighbourhood_for_its_sources() {
    let scan = |place| [(Collective, place, BOTH | Message::PREFIX, 1)];
    // The communicator has the ranks in reverse.
    let mpi = analyse(&[
        &[("MPI_Scan", 10, 60, &scan(2))],
        &[("MPI_Scan", 50, 55, &scan(1))],
        &[("MPI_Scan", 20, 25, &scan(0))],
    ]);
    assert_eq!(waits(&mpi), json!([["scan", 40, 1]]));

    let enters = (Collective, -1, Message::AWAITED | Message::NEIGHBOURS, 1);
    let needs = |peer| (Collective, peer, Message::WAITS | Message::NEIGHBOURS, 1);
    let mpi = analyse(&[
        &[("MPI_Neighbor_allgather", 10, 200, &[enters, needs(1)])],
        &[(
            "MPI_Neighbor_allgather",
            30,
            110,
            &[enters, needs(0), needs(2)],
        )],
        &[("MPI_Neighbor_allgather", 100, 110, &[enters, needs(1)])],
    ]);
    assert_eq!(waits(&mpi), json!([["neighbourhood", 20 + 70, 2]]));
    assert_eq!(mpi["collective_bytes"], 3 * 8);
}

#[test]
fn the_root_of_a_broadcast_waits_for_a_rank_that_comes_before_it_returns() {
    let mpi = analyse(&[
        &[(
            "MPI_Bcast",
            10,
            110,
            &[(Collective, 0, Message::AWAITED, 1)],
        )],
        &[("MPI_Bcast", 100, 110, &[(Collective, 0, Message::WAITS, 1)])],
    ]);
    assert_eq!(waits(&mpi), json!([["late_receiver", 90, 1]]));
}

/// All ranks solve for 100 ns, and rank 2 first refines for 300. Its message goes to 1, and on to 0.
const CHAIN: [&[Call]; 3] = [
    &[
        ("solve", 1000, 1100, &[]),
        ("MPI_Recv", 1100, 1420, &[(Receive, 1, 0, 1)]),
        ("save", 1420, 1470, &[]),
    ],
    &[
        ("solve", 1000, 1100, &[]),
        ("MPI_Recv", 1100, 1410, &[(Receive, 2, 0, 1)]),
        ("MPI_Send", 1410, 1411, &[(Send, 0, 0, 2)]),
    ],
    &[
        ("refine", 1000, 1300, &[]),
        ("solve", 1300, 1400, &[]),
        ("MPI_Send", 1400, 1401, &[(Send, 1, 0, 1)]),
    ],
];

#[test]
fn a_wait_goes_back_through_waiting_ranks_to_the_extra_work_and_not_to_the_last() {
    let mpi = analyse(&CHAIN);
    assert_eq!(
        causes(&mpi),
        json!([[2, "refine", 600, 300], [1, "MPI_Recv", 10, 10]])
    );
    let path = columns(
        &mpi["critical_path"]["regions"],
        ["region", "path_ns", "rank"],
    );
    assert_eq!(
        path,
        json!([
            ["refine", 300, 2],
            ["solve", 100, 2],
            ["save", 50, 0],
            ["MPI_Recv", 20, 0]
        ])
    );

    let text = printed(&write(&CHAIN), &[]).stdout;
    let finding = "Most of the waiting goes back to work in `refine` on rank 2.";
    assert!(text.contains(finding), "{text}");
}

#[test]
fn only_the_work_since_two_ranks_last_met_is_compared() {
    let barrier = |order| [(Collective, -1, BOTH, order)];
    let mpi = analyse(&[
        &[
            ("push", 10, 310, &[]),
            ("MPI_Barrier", 310, 320, &barrier(1)),
            ("push", 320, 420, &[]),
            ("MPI_Barrier", 420, 530, &barrier(2)),
        ],
        &[
            ("push", 10, 110, &[]),
            ("MPI_Barrier", 110, 320, &barrier(1)),
            ("push", 320, 520, &[]),
            ("MPI_Barrier", 520, 530, &barrier(2)),
        ],
    ]);
    assert_eq!(
        causes(&mpi),
        json!([[0, "push", 200, 200], [1, "push", 100, 100]])
    );
    let path = columns(&mpi["critical_path"]["regions"], ["region", "path_ns"]);
    assert_eq!(path, json!([["push", 500], ["MPI_Barrier", 20]]));
}

#[test]
fn empty_polls_are_charged_with_the_wait_and_pass_it_on() {
    let mpi = analyse(&[
        &[("MPI_Recv", 10, 420, &[(Receive, 1, 0, 1)])],
        &[
            ("MPI_Test", 10, 160, &[]),
            ("MPI_Test", 200, 350, &[]),
            ("MPI_Test", 400, 410, &[(Receive, 2, 0, 1)]),
            ("MPI_Send", 410, 415, &[(Send, 0, 0, 2)]),
        ],
        &[
            ("solve", 10, 405, &[]),
            ("MPI_Send", 405, 408, &[(Send, 1, 0, 1)]),
        ],
    ]);
    assert_eq!(
        waits(&mpi),
        json!([["late_sender", 400, 1], ["late_sender", 305, 2]])
    );
    // The 5 ns after the send are spread over the loop, and rounded.
    let cause = &mpi["root_causes"][0];
    assert!(
        cause["region"] == "solve" && cause["direct_ns"] == 305,
        "{cause}"
    );
    assert!(
        (395 + 305..=400 + 305).contains(&cause["wait_ns"].as_i64().unwrap()),
        "{cause}"
    );
}

#[test]
fn chosen_ranks_are_shown_with_what_all_ranks_say_about_them() {
    let traces = write(&CHAIN);
    let whole = inspect(traces.path())["mpi"].take();
    let chosen = printed(&traces, &["--json", "--ranks", "0"]).json()["mpi"].take();
    assert_adds_up(&chosen);
    assert_eq!(waits(&chosen), json!([["late_sender", 310, 1]]));
    assert_eq!(
        causes(&chosen),
        json!([[2, "refine", 300, 0], [1, "MPI_Recv", 10, 10]])
    );
    assert_eq!(chosen["efficiency"], whole["efficiency"]);
    assert_eq!(chosen["critical_path"], whole["critical_path"]);

    let late = printed(&traces, &["--json", "--ranks", "0", "--from", "300ns"]).json();
    assert_eq!(waits(&late["mpi"]), json!([["late_sender", 110, 1]]));
}

#[test]
fn a_rank_without_a_trace_leaves_its_waits_unexplained_and_nobody_else_is_blamed() {
    let traces = write(&CHAIN);
    for extension in ["spt", "spx"] {
        std::fs::remove_file(traces.join(format!("run_rank00002.{extension}"))).unwrap();
    }
    let mpi = &inspect(traces.path())["mpi"];
    assert_adds_up(mpi);
    assert!(
        mpi["missing_ranks"] == 1 && mpi["unexplained_ns"] == 310,
        "{mpi}"
    );
    let text = printed(&traces, &[]).stdout;
    assert!(text.contains("no trace of 1 of the 3 ranks"), "{text}");
    assert!(
        !text.contains("above all") && !text.contains("goes back"),
        "{text}"
    );
}

#[test]
fn mpi_alone_shows_a_load_imbalance_and_its_start_is_no_hotspot() {
    let (init, barrier) = (("MPI_Init", 1, 9000, &[][..]), [(Collective, -1, BOTH, 1)]);
    let traces = write(&[
        &[init, ("MPI_Barrier", 9100, 9400, &barrier)],
        &[init, ("MPI_Barrier", 9300, 9400, &barrier)],
    ]);
    let report = inspect(traces.path());
    let findings = columns(&report["findings"], ["rule", "region", "rank"]);
    let expected = json!([
        ["hotspot", "MPI_Barrier", null],
        ["load_imbalance", null, 1],
        ["mpi_wait", "MPI_Barrier", 1],
        ["root_cause", null, 1],
        ["mpi_setup", "MPI_Init", null],
    ]);
    assert_eq!(findings, expected);
    let text = printed(&traces, &[]).stdout;
    for words in [
        "Rank 1 spends 50.0% more time outside MPI than the average rank.",
        "of the time from MPI_Init to the end of the recording",
    ] {
        assert!(text.contains(words), "{text}");
    }
}
