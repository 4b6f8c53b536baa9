//! The runs that windows are tried on.

use scope_trace::{Frame, FrameValue, ValueKind};

use crate::support::Trace;

/// A start-up, and then three steps with a worker. The inner regions come first in the file, so
/// its order is no help in nesting calls that a window makes equal.
pub fn solver() -> Trace {
    let main = vec![
        ("kernel", (1420, 1480)),
        ("kernel", (1620, 1680)),
        ("kernel", (1820, 1880)),
        ("step", (1400, 1500)),
        ("step", (1600, 1700)),
        ("step", (1800, 1900)),
        ("io", (1510, 1590)),
        ("io", (1710, 1790)),
        ("setup", (1010, 1390)),
        ("main", (1000, 2000)),
    ];
    let worker = vec![
        ("task", (1450, 1550)),
        ("task", (1720, 1780)),
        ("task", (1810, 1820)),
        ("serve", (1100, 1950)),
    ];
    Trace::threaded(0, &[("", main), ("worker", worker)])
}

/// Frames 10, 11 and so on between these times, each with a call of `solve` but for its last 10 ns,
/// and with its own number as its `cells`.
pub fn stepper(rank: i32, edges: &[i64]) -> Trace {
    let calls = edges
        .windows(2)
        .map(|edge| ("solve", (edge[0], edge[1] - 10)));
    Trace::threaded(rank, &[("", calls.collect())]).with(|extras| {
        extras.frames.names.push("cells".into());
        for (frame, edge) in (0..).zip(edges.windows(2)) {
            let (step, start, end) = (10 + i64::from(frame), edge[0], edge[1]);
            extras.frames.list.push(Frame { step, start, end });
            extras.frames.values.push(FrameValue {
                frame,
                name: 0,
                kind: ValueKind::Scalar,
                value: step as f64,
            });
        }
    })
}
