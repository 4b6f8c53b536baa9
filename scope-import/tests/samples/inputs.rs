//! The same samples give the same answer, however they come.

use scope_tests::Run;
use scope_trace::side::Side;
use scope_trace::tree::{Node, Stats};
use scope_trace::{ClockOffset, FoldedSamples, Summary};
use serde_json::Value;

use crate::runs::*;
use crate::support::*;

fn answer(json: &Value) -> [&Value; 3] {
    assert_ne!(json["samples"]["count"], 0);
    [&json["samples"], &json["wall_ns"], &json["findings"]]
}

/// [`annotated`] in summary mode. Its first node has no calls, so the others are renumbered.
fn summary() -> Trace {
    let mut trace = annotated(0);
    let records = std::mem::take(&mut trace.records);
    let samples = records
        .iter()
        .filter(|it| it.1.kind == scope_trace::side::Sample::KIND);
    let folded = samples.map(|(_, sample)| FoldedSamples {
        thread: 0,
        node: (sample.time > at(10)).then_some(1),
        stack: sample.head,
        count: 1,
    });
    let node = |region, from, to| {
        Node::new(
            None,
            region,
            Stats::of_call(at(from), at(to), (to - from) * MS),
        )
    };
    let open = Node::new(None, 1, Stats::default());
    trace.regions.clear();
    trace.with(|extras| {
        extras.slices.clear();
        extras.sampling.as_mut().unwrap().folded = folded.collect();
        extras.summary = Some(Summary {
            trees: vec![vec![open, node(0, 10, 70), node(1, 70, 100)]],
            frame_times: Vec::new(),
        });
    })
}

#[test]
fn a_summary_has_the_answer_of_the_single_samples() {
    let [single, folded] = [annotated(0), summary()].map(|it| run_of([it]).json("run --callees"));
    assert_eq!(answer(&folded), answer(&single));
}

#[test]
fn a_profile_has_the_answer_of_its_traces() {
    let threaded = rank(0, &[("", &[]), ("worker", &[])]).samples(1, 0..30, "f@a.c:11");
    let threaded = threaded.account(0, 0..40, 1, 1).account(1, 0..30, 30, 0);
    for traces in [
        vec![annotated(0), solver(1, &[])],
        vec![threaded],
        vec![summary()],
    ] {
        let scratch = run_of(traces);
        scratch.text("import run -o once.h5");
        scratch.text("once.h5 -o twice.h5");
        let [traces, profile] =
            ["run", "twice.h5"].map(|it| scratch.json(&format!("{it} --callees")));
        assert_eq!(answer(&profile), answer(&traces));
    }
}

#[test]
fn ranks_add_up_on_one_clock_and_can_be_chosen() {
    let offset = ClockOffset {
        local_ns: 0,
        offset_ns: 50 * MS,
        uncertainty_ns: 1,
    };
    let late = annotated(1).with(|extras| extras.clock_offsets = vec![offset]);
    let scratch = run_of([annotated(0), late]);
    let (both, one) = (scratch.json("run"), scratch.json("run --ranks 1"));
    assert_eq!(lines(&both)[0], "solver.f90 21 sweep kernel 80");
    assert_eq!(both["wall_ns"], 150 * MS);
    assert_eq!(lines(&one), lines(&run_of([annotated(0)]).json("run")));
}

#[test]
fn a_window_has_its_own_samples_and_waits_also_when_it_is_imported() {
    let scratch = run_of([annotated(0)]);
    let cases = [
        ("--within kernel", "0 main 60 60000000 0 0", "sweep 40 50"),
        (
            "--from 60ms",
            "0 main 10 10000000 10000000 20000000",
            "fib 10 10",
        ),
        ("--to 10ms", "0 main 10 10000000 0 0", "setup 10 10"),
    ];
    for (window, thread, hottest) in cases {
        let json = scratch.json(&format!("run {window}"));
        assert_eq!(
            (threads(&json), &*functions(&json)[0]),
            (vec![thread.to_owned()], hottest)
        );
        assert_eq!(json["warnings"], serde_json::json!([]));
        scratch.text(&format!("import run {window} -o window.h5"));
        assert_eq!(
            answer(&scratch.json("window.h5")),
            answer(&json),
            "{window}"
        );
    }
}

#[test]
fn a_step_has_the_samples_that_were_taken_in_it() {
    let steps = [("step", 0..10), ("step", 10..60), ("step", 60..70)];
    let json = run_of([solver(0, &steps)]).json("run --steps 2 --frame-region step");
    assert_eq!(lines(&json), ["solver.f90 32 fib step 10"]);
}

#[test]
fn a_merge_puts_the_samples_of_either_side_in_the_regions_of_both() {
    let regions = || Trace::threaded(0, &[("", vec![("driver", (at(10), at(70)))])]);
    for [driver, native] in [[regions(), solver(0, &[])], [solver(0, &[]), regions()]] {
        let scratch = run_of([driver]);
        scratch.text("import run -o driver.h5");
        native.write(&scratch);
        scratch.text("import run --merge driver.h5 -o merged.h5");
        let json = scratch.json("merged.h5");
        assert_eq!(lines(&json)[0], "solver.f90 21 sweep driver 40");
        assert_eq!(threads(&json), ["0 main 70 70000000 10000000 20000000"]);
    }
}

#[test]
fn every_command_takes_a_run_of_samples_alone_without_a_warning() {
    let scratch = run_of([solver(0, &[]), solver(1, &[])]);
    let exports = [
        "chrome",
        "speedscope",
        "folded",
        "flamegraph",
        "csv",
        "json",
        "parquet",
        "timeline",
    ];
    let exports = exports.map(|format| format!("export {format} run -o out"));
    let others = [
        "import run",
        "inspect run --flat",
        "inspect run --threads each --from 10ms",
        "report run",
        "diff run run",
        "check run run --max-regression 0",
        "check run run --max-regression 0 --metric wall",
    ];
    for command in exports.iter().map(String::as_str).chain(others) {
        let printed = scratch.cli(command).succeeds();
        assert_eq!(printed.stderr, "", "{command}");
        assert!(!printed.stdout.contains("no calls"), "{command}");
    }
}
