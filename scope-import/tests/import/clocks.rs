//! Ranks on different clocks.

use scope_trace::{ClockOffset, WallAnchor};
use serde_json::json;

use crate::support::*;

const DAY: i64 = 86_400_000_000_000;

fn rank(id: i32, (start, end): Times) -> Trace {
    Trace::threaded(id, &[("", vec![("a", (start, end))])])
}

fn anchored(trace: Trace, monotonic_ns: i64) -> Trace {
    trace.with(|extras| {
        extras.wall_anchor = Some(WallAnchor {
            monotonic_ns,
            unix_ns: 20_000 * DAY,
        })
    })
}

#[test]
fn clocks_days_apart_are_aligned_by_the_wall_clock() {
    let late = anchored(rank(1, (3 * DAY + 150, 3 * DAY + 300)), 3 * DAY);
    let scratch = run_of([anchored(rank(0, (100, 200)), 0), late]);
    scratch.text("run -o out.h5");
    for json in ["run", "out.h5"].map(|input| scratch.json(input)) {
        assert_eq!(json["wall_ns"], 200);
        assert_warns(&json, &["rank 1", "wall clock"]);
    }
}

#[test]
fn without_anchors_they_are_aligned_by_their_first_calls() {
    let json = run_of([rank(0, (100, 200)), rank(1, (3 * DAY, 3 * DAY + 150))]).json("run");
    assert_eq!(json["wall_ns"], 150);
    assert_warns(&json, &["rank 1", "first call"]);
}

#[test]
fn a_run_longer_than_the_gap_between_its_clocks_is_aligned_too() {
    let json = run_of([rank(0, (1, 5 * DAY)), rank(1, (2 * DAY, 7 * DAY))]).json("run");
    assert_eq!(json["wall_ns"], 5 * DAY);
}

#[test]
fn a_rank_that_only_starts_late_is_left_alone() {
    let json = run_of([rank(0, (1, 5 * DAY)), rank(1, (2 * DAY, 5 * DAY + 1))]).json("run");
    assert_eq!(
        (&json["wall_ns"], &json["warnings"]),
        (&json!(5 * DAY), &json!([]))
    );
}

#[test]
fn a_trace_from_another_day_on_the_same_clock_is_pointed_out() {
    let json = run_of([
        anchored(rank(0, (1, 9)), 0),
        anchored(rank(1, (DAY, DAY + 9)), 0),
    ])
    .json("run");
    assert_warns(&json, &["rank 1", "different runs"]);
}

#[test]
fn measured_offsets_are_interpolated_and_applied_once() {
    let offset = |local_ns, offset_ns| ClockOffset {
        local_ns,
        offset_ns,
        uncertainty_ns: 1,
    };
    let offsets = vec![offset(DAY, -DAY), offset(DAY + 1024, -DAY + 64)];
    let drifting = rank(1, (DAY + 256, DAY + 2048)).with(|extras| extras.clock_offsets = offsets);
    let scratch = run_of([rank(0, (100, 200)), drifting]);
    scratch.text("run -o out.h5");
    for input in ["run", "out.h5"] {
        let run = scope_import::Run::open([scratch.join(input)]).unwrap();
        let call = run.ranks()[1].calls(0).unwrap().next().unwrap().unwrap();
        assert_eq!((call.start, call.end), (256 + 16, 2048 + 64));
        assert!(run.warnings().is_empty());
    }
}
