//! The timeline's lanes, and its level of detail.

use scope_tests::Run;
use serde_json::json;

use crate::node::pass_in_browsers;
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

const US: i64 = 1000;

/// 5,000 steps in which `odd` (45%) and `even` (55%) take turns, too often to draw each. Step 3127 is slow.
fn alternating() -> Trace {
    Trace::of(|trace| {
        for step in 0..5000 {
            trace.frame(step, |trace| {
                trace.around("advance", |trace| {
                    (0..52).for_each(|_| _ = trace.call("odd", 9 * US).call("even", 11 * US));
                });
                if step == 3127 {
                    trace.call("save", 100 * MS);
                }
            });
        }
    })
}

/// One of 200 ranks, with more regions than there are colours. Rank 150 is slow in step 6.
fn crowded(rank: i64) -> Trace {
    Trace::of(|trace| {
        for step in 0..10 {
            trace.frame(step, |trace| {
                trace.around("advance", |trace| {
                    for kernel in 1..=11 {
                        let is_slow = (rank, step, kernel) == (150, 6, 11);
                        let time = kernel * (10 + rank % 3) * US + i64::from(is_slow) * 2 * MS;
                        trace.call(&format!("kernel{kernel}"), time).pause(2 * US);
                    }
                });
            });
        }
    })
}

/// Two runs of one program. Their regions and paths are in different orders, as these go by time.
fn paths(halo: i64, sweep: i64) -> Trace {
    Trace::of(|trace| {
        trace.at("sweep", "solver.f90", 100, 110);
        trace.around("solve; x&y", |trace| {
            trace.call("halo", halo * MS).call("sweep", sweep * MS);
        });
        trace.around("output", |trace| {
            trace.around("gather", |trace| _ = trace.call("halo", MS));
            (0..70).for_each(|file| _ = trace.call(&format!("file{file}"), US));
        });
    })
}

#[test]
#[ignore = "needs Node.js, Chromium and Firefox; run by scripts/test --full"]
fn the_timeline_and_the_addresses_work_in_a_browser() {
    let project = Project::default();
    project.0.write("solver.f90", "x = x + 1\n".repeat(400));
    project.record("alternating", [alternating()]);
    project.record("crowded", (0..200).map(crowded));
    project.record("first", [paths(20, 70)]);
    project.record("second", [paths(70, 20)]);
    for name in ["alternating", "crowded", "first", "second"] {
        let arguments = ["report", name, "-o", &format!("{name}.html")];
        project.import().args(arguments).succeeds();
    }
    pass_in_browsers(&project.0, "report/timeline.mjs");
    pass_in_browsers(&project.0, "report/addresses.mjs");
}
