//! The timeline's lanes, and its level of detail.

use serde_json::json;

use crate::project::Project;
use crate::traces::{MS, Trace};

const NOTICE: &str = "Reduced level of detail";

#[test]
fn every_rank_and_thread_has_a_lane_with_a_row_for_each_depth() {
    let ranks = (0..2).map(|_| {
        Trace::of(|trace| {
            _ = trace
                .around("a", |trace| _ = trace.call("b", 40))
                .thread("worker", 3)
                .call("b", 5)
        })
    });
    let page = Project::with(ranks).report(&["run"]);
    let labels = [
        "rank 0 · main",
        "rank 0 · worker",
        "rank 1 · main",
        "rank 1 · worker",
    ];
    assert_eq!(page.column("/timeline/lanes", "label"), json!(labels));
    // Gap, length and tag: (0, 42, a) above (1, 40, b).
    assert_eq!(
        page.list("/timeline/lanes")[0]["rows"],
        json!(["AqBE", "BoBC"])
    );
    assert!(!page.html.contains(NOTICE));
}

#[test]
fn a_long_run_is_reduced_and_says_so() {
    let trace = Trace::of(|trace| (0..700_000).for_each(|_| _ = trace.call("tiny", MS)));
    let page = Project::with([trace]).report(&["run"]);
    assert!(page.html.contains(NOTICE));
    assert!(page.html.len() < 5_000_000, "{} bytes", page.html.len());
    assert_eq!(page.column("/paths", "calls"), json!([700_000.0]));
}
