//! Shapes that break a careless reader. Their speed and memory are in the benchmark.

use scope_tests::Run;

use crate::support::*;

#[test]
fn more_ranks_than_open_files_are_imported() {
    let scratch = run_of((0..600).map(|rank| Trace::threaded(rank, &[("", vec![("a", (1, 3))])])));
    let json = scratch
        .shell("ulimit -n 256; $0 run -q -o out.h5 && $0 inspect out.h5 --json")
        .succeeds()
        .json();
    assert_eq!(paths(&json["tree"]), ["a 600 1200 1200"]);
}

#[test]
fn nesting_100_000_deep_prints_in_linear_space() {
    let calls = Vec::from_iter((0..100_000).map(|depth| (depth, 200_000 - depth)));
    let text = run_of([Trace::new(0, &[("f", &calls)])]).text("run");
    assert_has(
        &squeezed(&text[text.len() - 400..]),
        &["[99999] f 1 2 ns 2 ns"],
    );
    assert!(text.len() < 200 * calls.len());
}

#[test]
fn fifty_thousand_regions_keep_their_calls() {
    let region = |index: i64| (format!("r{index}").into(), vec![(index * 2, index * 2 + 1)]);
    let scratch = run_of([Trace {
        regions: (0..50_000).map(region).collect(),
        ..Trace::default()
    }]);
    scratch.text("run -q -o out.h5");
    let regions = scope_import::Run::open([scratch.join("out.h5")])
        .unwrap()
        .profile()
        .unwrap()
        .regions();
    assert_eq!(regions.len(), 50_000);
    assert!(
        regions
            .iter()
            .all(|&(id, stats)| (stats.calls, stats.first_start) == (1, i64::from(id) * 2))
    );
}

#[test]
fn a_thread_long_enough_for_two_cores_loses_no_call() {
    let calls = |from: i64, to: i64| {
        Vec::from_iter((0..550_000).map(|step| (step * 10 + from, step * 10 + to)))
    };
    let scratch = run_of([Trace::new(
        0,
        &[("outer", &calls(0, 9)), ("inner", &calls(2, 5))],
    )]);
    scratch.text("run -q -o out.h5");
    let run = scope_import::Run::open([scratch.join("out.h5")]).unwrap();
    let sums = run
        .profile()
        .unwrap()
        .regions()
        .into_iter()
        .map(|(_, s)| (s.calls, s.exclusive_ns));
    assert_eq!(
        Vec::from_iter(sums),
        [(550_000, 6 * 550_000), (550_000, 3 * 550_000)]
    );
}
