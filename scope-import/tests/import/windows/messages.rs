//! MPI waits and traffic in a window.

use scope_tests::{Run, Scratch};
use scope_trace::{Message, MessageKind, Traffic};
use serde_json::{Value, json};

use crate::support::*;

/// Rank 0 sends three messages. Rank 1 waits 0, 200 and 100 ns for them.
fn exchange() -> Scratch {
    let side = |id, name, kind, calls: [Times; 3], around: [Times; 2]| {
        let all = calls
            .map(|call| (name, call))
            .into_iter()
            .chain(around.map(|call| ("halo", call)));
        let mut trace = Trace::threaded(id, &[("", all.collect())]);
        trace.messages = Vec::from_iter((0..).zip(calls).map(|(order, (time, _))| Message {
            time,
            kind,
            peer: 1 - id,
            tag: 0,
            communicator: 0,
            bytes: 10 << order,
            order,
        }));
        trace.with(|extras| {
            extras.regions[0].locations.clear();
            extras.totals.traffic.extend((id == 0).then_some(Traffic {
                peer: 1,
                count: 3,
                bytes: 70,
            }));
        })
    };
    run_of([
        side(
            0,
            "MPI_Send",
            MessageKind::Send,
            [(0, 10), (500, 550), (900, 910)],
            [(490, 560), (890, 920)],
        ),
        side(
            1,
            "MPI_Recv",
            MessageKind::Receive,
            [(200, 210), (300, 600), (800, 990)],
            [(290, 610), (790, 1000)],
        ),
    ])
}

/// The calls that waited and their wait, and then the messages and bytes sent.
#[track_caller]
fn waits_and_traffic(json: &Value) -> Value {
    assert_eq!(
        (&json["mpi"]["unmatched"], &json["mpi"]["arrived_early"]),
        (&json!(0), &json!(0))
    );
    let (wait, sent) = (&json["mpi"]["waits"][0], &json["messages"][0]);
    json!([wait["calls"], wait["wait_ns"], sent["count"], sent["bytes"]])
}

#[test]
fn a_wait_counts_with_the_part_that_is_in_the_window() {
    let scratch = exchange();
    for (window, expected) in [
        ("", json!([2, 300, 3, 70])),
        // The first send is outside and its receive inside, which must not shift the later pairs.
        ("--from 100ns", json!([2, 300, 2, 60])),
        ("--from 450ns", json!([2, 150, 2, 60])),
        // The send that ends the wait comes after the window, or is cut by it.
        ("--to 400ns", json!([1, 100, 1, 10])),
        ("--from 520ns", json!([1, 100, 1, 40])),
        ("--from 350ns --to 360ns", json!([1, 10, null, null])),
        ("--within halo", json!([2, 300, 2, 60])),
    ] {
        assert_eq!(
            waits_and_traffic(&scratch.json(&format!("run {window}"))),
            expected,
            "{window}"
        );
    }
}

#[test]
fn the_share_of_mpi_is_of_each_ranks_time_in_the_window() {
    let scratch = exchange();
    let times = |window: &str| {
        let json = scratch.json(&format!("run {window}"));
        [0, 1].map(|rank| {
            ["mpi_ns", "run_ns"].map(|key| json["mpi"]["ranks"][rank][key].as_i64().unwrap())
        })
    };
    assert_eq!(times("--from 400ns --to 700ns"), [[50, 300], [200, 300]]);
    assert_eq!(times("--within halo"), [[60, 100], [490, 530]]);
}

#[test]
fn an_imported_window_has_the_same_share_of_mpi_and_names_its_base() {
    let scratch = exchange();
    for window in ["--from 400ns --to 700ns", "--within halo"] {
        scratch
            .cli(&format!("import run {window} -o w.h5"))
            .succeeds();
        let [direct, imported] = [&format!("run {window}"), "w.h5"].map(|it| scratch.json(it));
        assert_eq!(imported["mpi"]["ranks"], direct["mpi"]["ranks"], "{window}");
    }
    assert_has(
        &scratch.text("inspect run --within halo"),
        &["MPI takes 87.3% of the ranks' time in the window"],
    );
}

#[test]
fn ranks_that_take_turns_in_a_window_are_not_said_to_lack_regions() {
    let turn = |rank: i32| {
        let start = 100 * i64::from(rank);
        Trace::new(
            rank,
            &[("main", &[(0, 400)]), ("save", &[(start, start + 100)])],
        )
    };
    let scratch = run_of([0, 1, 2, 3].map(turn));
    scratch.cli("import run --within save -o w.h5").succeeds();
    for input in ["run --within save", "w.h5"] {
        let text = scratch.cli(&format!("inspect {input}")).succeeds().stdout;
        assert_has(&text, &["the average rank is in it for 25.0% of the run"]);
        assert!(!text.contains("in no region"), "{text}");
    }
}

#[test]
fn a_wait_below_the_least_share_is_counted_and_not_listed() {
    let scratch = exchange();
    assert_has(
        &scratch.text("inspect run --min-share 14"),
        &["late sender  "],
    );
    let text = scratch.text("inspect run --min-share 16");
    assert_has(&text, &["and 1 shorter wait"]);
    assert!(!text.contains("late sender  "), "{text}");
}

#[test]
fn only_messages_that_travel_within_the_window_get_an_arrow() {
    let printed = exchange()
        .cli("export chrome run --from 100ns --to 950ns")
        .succeeds()
        .json();
    let events = printed["traceEvents"].as_array().unwrap().iter();
    let tails = events
        .filter(|event| event["ph"] == "s")
        .map(|event| event["ts"].clone());
    assert_eq!(Value::from_iter(tails), json!([0.4]));
}

#[test]
fn an_imported_window_has_the_waits_and_the_traffic_of_that_window() {
    let scratch = exchange();
    for window in [
        "--from 100ns",
        "--from 450ns",
        "--to 400ns",
        "--from 520ns",
        "--from 350ns --to 360ns",
        "--within halo",
    ] {
        scratch
            .cli(&format!("import run {window} -o w.h5"))
            .succeeds();
        let [direct, imported] = [&format!("run {window}"), "w.h5"].map(|it| scratch.json(it));
        assert_eq!(
            waits_and_traffic(&imported),
            waits_and_traffic(&direct),
            "{window}"
        );
        assert_eq!(
            imported["mpi"]["volumes"], direct["mpi"]["volumes"],
            "{window}"
        );
    }
}
