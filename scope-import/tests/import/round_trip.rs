//! The HDF5 profile says all that the traces say.

use scope_tests::{Run, Scratch};
use scope_trace::tree::{FrameTime, Node, Stats};
use scope_trace::{Frame, Location, Message, MessageKind, Summary, Traffic};

use crate::support::*;

fn rank(id: i32) -> Trace {
    let main = vec![
        ("step", (0, 90)),
        ("MPI_Sendrecv", (10 + 30 * i64::from(id), 60)),
        ("step", (100, 400)),
    ];
    let mut trace = Trace::threaded(id, &[("", main), ("worker", vec![("step", (50, 120))])]);
    let message = |kind, order| Message {
        time: 10 + 30 * i64::from(id),
        kind,
        peer: 1 - id,
        tag: 7,
        communicator: 0,
        bytes: 80,
        order,
    };
    trace.messages = vec![
        message(MessageKind::Send, 0),
        message(MessageKind::Receive, 1),
    ];
    trace.with(|extras| {
        extras.frames.list = vec![
            Frame {
                step: 1,
                start: 0,
                end: 95,
            },
            Frame {
                step: 2,
                start: 95,
                end: 410,
            },
        ];
        extras.totals.traffic = vec![Traffic {
            peer: 1 - id,
            count: 1,
            bytes: 80,
        }];
        let mut second = Location::new("b.rs", Some(9));
        second.column = Some(5);
        extras.regions[0].locations.push(second);
    })
}

/// A rank in summary mode, with one frame, that made 3 steps with 6 solves in them.
pub fn summary(id: i32) -> Trace {
    let stats = |calls, total_ns, exclusive_ns| {
        let mut stats = Stats::of_call(1, 99, exclusive_ns);
        (stats.calls, stats.total_ns, stats.min_ns, stats.max_ns) = (calls, total_ns, 5, 40);
        stats
    };
    let mut trace = Trace::threaded(id, &[("", vec![("solve", (0, 0)), ("step", (0, 0))])]);
    trace.regions.clear();
    trace.with(|extras| {
        extras.slices.clear();
        extras.frames.list = vec![Frame {
            step: 1,
            start: 0,
            end: 100,
        }];
        let tree = vec![
            Node::new(None, 1, stats(3, 90, 30)),
            Node::new(Some(0), 0, stats(6, 60, 60)),
        ];
        let time = FrameTime {
            frame: 0,
            region: 0,
            calls: 6,
            inclusive_ns: 60,
            exclusive_ns: 60,
        };
        extras.summary = Some(Summary {
            trees: vec![tree],
            frame_times: vec![time],
        });
    })
}

#[track_caller]
fn assert_same_answers(scratch: &Scratch, commands: &[&str]) {
    scratch.text("run -o once.h5");
    scratch.text("once.h5 -o twice.h5 --compress");
    for command in commands {
        let printed = |input| {
            let printed = scratch.cli(&format!("{command} {input}")).succeeds();
            (printed.stdout, printed.stderr)
        };
        let expected = printed("run");
        assert_eq!(printed("once.h5"), expected, "{command}");
        assert_eq!(printed("twice.h5"), expected, "{command}");
    }
}

const INSPECT: [&str; 3] = [
    "inspect --frames",
    "inspect --flat",
    "inspect --json --flat --frames --threads each",
];

#[test]
fn threads_frames_messages_and_places_survive_the_profile() {
    let scratch = run_of([rank(0), rank(1)]);
    assert_same_answers(&scratch, &INSPECT);
    assert_same_answers(&scratch, &["export -o - chrome", "export -o - json"]);
    assert_eq!(scratch.json("once.h5")["messages"][0]["bytes"], 80);
}

#[test]
fn a_summary_keeps_its_tree_and_frames_in_the_aggregate_layout() {
    let scratch = run_of([summary(0), summary(1)]);
    assert_same_answers(&scratch, &INSPECT);
    let json = scratch.json("once.h5 --flat");
    assert_eq!(
        paths(&json["tree"]),
        ["step 6 180 60", "step/solve 12 120 120"]
    );
    assert_eq!(json["regions"][0].get("p50_ns"), None);
}

#[test]
fn ranks_with_calls_are_folded_to_join_a_summary_with_a_warning() {
    let scratch = run_of([summary(0), rank(1)]);
    assert_has(
        &scratch.cli("run -q -o out.h5").succeeds().stderr,
        &["left out every single call"],
    );
    assert_eq!(scratch.json("out.h5")["tree"], scratch.json("run")["tree"]);
}
