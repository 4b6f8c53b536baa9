//! The runs that several tests share.

use std::fs;

use scope_tests::Scratch;
use scope_trace::tree::{Node, Stats};
use scope_trace::{Location, Message, MessageKind, Summary};

use crate::support::{Times, Trace};

/// Names that mean something to a terminal, a spreadsheet or one of the formats.
pub const AWKWARD: [&str; 16] = [
    "a/b",
    "a;b",
    "a:b",
    "a,b",
    "say \"hi\"",
    "<script>&",
    "$HOME",
    "two\nlines",
    "\x1b[2J",
    "nul\0",
    "=1+1",
    "@SUM(A1)",
    "step 2",
    "# note",
    "work_[k]",
    "熱\u{ffff}",
];

/// Writes a run into the directory `name`.
pub fn save(scratch: &Scratch, name: &str, traces: impl IntoIterator<Item = Trace>) {
    traces
        .into_iter()
        .for_each(|trace| _ = trace.write(scratch));
    fs::rename(scratch.join("run"), scratch.join(name)).unwrap();
}

/// A rank that makes these calls one after the other.
pub fn sequence(rank: i32, calls: &[(&str, i64)]) -> Trace {
    let mut now = 1000;
    let calls = calls.iter().map(|&(name, ns)| {
        now += ns;
        (name, (now - ns, now))
    });
    Trace::threaded(rank, &[("", calls.collect())])
}

/// Two threads, on which `kernel` is reached from two callers and from none.
pub fn nested(rank: i32) -> Trace {
    let main = vec![
        ("step", (1000, 9000)),
        ("kernel", (2000, 3000)),
        ("halo", (4000, 8000)),
        ("kernel", (5000, 7001)),
    ];
    Trace::threaded(
        rank,
        &[("", main), ("worker", vec![("kernel", (1500, 2000))])],
    )
    .with(|extras| {
        let span = |line| {
            let mut at = Location::new("main.rs", Some(line));
            (at.column, at.end_line, at.end_column) = (Some(5), Some(line + 9), Some(2));
            at
        };
        extras.regions[0].locations = vec![span(10), span(40)];
    })
}

/// The totals of the main thread of [`nested`], without its calls.
pub fn summary() -> Trace {
    let node = |parent, region, (start, end): Times, own| {
        Node::new(parent, region, Stats::of_call(start, end, own))
    };
    let main = vec![
        node(None, 0, (1000, 9000), 3000),
        node(Some(0), 1, (2000, 3000), 1000),
        node(Some(0), 2, (4000, 8000), 1999),
        node(Some(2), 1, (5000, 7001), 2001),
    ];
    let worker = vec![node(None, 1, (1500, 2000), 500)];
    let mut trace = nested(0);
    trace.regions.clear();
    trace.with(|extras| {
        extras.slices.clear();
        extras.summary = Some(Summary {
            trees: vec![main, worker],
            frame_times: Vec::new(),
        });
    })
}

/// `b` begins inside `a` and outlasts it.
pub fn crossing() -> Trace {
    Trace::new(
        0,
        &[
            ("a", &[(1000, 5000)]),
            ("b", &[(3000, 9000)]),
            ("c", &[(6000, 7000)]),
        ],
    )
}

/// Rank 0 sends 800 bytes to rank 1, which has been waiting.
pub fn exchange() -> [Trace; 2] {
    let side = |rank: i32, kind, name, times: Times| Trace {
        messages: vec![Message {
            time: times.0,
            kind,
            peer: 1 - rank,
            tag: 7,
            communicator: 0,
            bytes: 800,
            order: 0,
        }],
        ..Trace::threaded(rank, &[("", vec![("step", (1000, 9000)), (name, times)])])
            // A location would make it a region of the user's that happens to have the name.
            .with(|extras| extras.regions[1].locations.clear())
    };
    [
        side(0, MessageKind::Send, "MPI_Send", (5000, 6000)),
        side(1, MessageKind::Receive, "MPI_Recv", (2000, 7000)),
    ]
}
