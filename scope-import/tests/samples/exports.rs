//! Samples in the exports.

use scope_tests::{Run, python};
use scope_trace::Frame;
use serde_json::{Value, json};

use crate::runs::*;
use crate::support::*;

fn sorted(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

#[test]
fn folded_stacks_go_on_from_regions_into_functions() {
    let scratch = run_of([annotated(0)]);
    let expected = [
        "io;[kernel or off CPU] 30000000",
        "kernel;solve;fib;fib 10000000",
        "kernel;solve;sweep 40000000",
        "kernel;solve;sweep;exp 10000000",
        "main;setup 10000000",
    ];
    assert_eq!(sorted(&scratch.text("export folded run")), expected);
    let regions = scratch.text("export folded run --no-samples");
    assert_eq!(sorted(&regions), ["io 30000000", "kernel 60000000"]);
    assert_has(
        &scratch.text("export flamegraph run"),
        &["sweep", "estimated from 70 samples"],
    );
}

#[test]
fn a_region_keeps_its_measured_time_when_chance_gives_it_too_many_samples() {
    let trace = rank(0, &[("", &[("a", 0..4)])])
        .samples(0, 0..2, "f@b.c:11")
        .samples(0, 2..4, "g@b.c:21");
    let trace = trace.with(|extras| extras.sampling.as_mut().unwrap().period_ns = 2 * MS);
    assert_eq!(
        sorted(&run_of([trace]).text("export folded run")),
        ["a;f 2000000", "a;g 2000000"]
    );
}

#[test]
fn speedscope_has_each_sample_with_its_stack() {
    let json = run_of([annotated(0)])
        .cli("export speedscope run")
        .succeeds()
        .json();
    assert_eq!(rows(&json["profiles"], &["type"]), ["evented", "sampled"]);
    let (frames, profile) = (&json["shared"]["frames"], &json["profiles"][1]);
    let stack = profile["samples"][55].as_array().unwrap().iter();
    let names =
        Value::from_iter(stack.map(|it| frames[it.as_u64().unwrap() as usize]["name"].clone()));
    assert_eq!(names, json!(["main", "solve", "sweep", "exp"]));
    assert_eq!(profile["samples"].as_array().unwrap().len(), 70);
    assert_eq!(
        (&profile["weights"], &profile["endValue"]),
        (&json!(vec![MS; 70]), &json!(70 * MS))
    );
}

#[test]
fn chrome_has_a_slice_for_as_long_as_a_function_stays_on_the_stack() {
    let trace = rank(0, &[("", &[])]).account(0, 0..50, 30, 0);
    let trace = trace
        .samples(0, 1..11, "main@a.c:11 > f@a.c:21")
        .samples(0, 11..21, "main@a.c:12");
    let json = run_of([trace.samples(0, 40..50, "main@a.c:12")])
        .cli("export chrome run")
        .succeeds()
        .json();
    let events = json["traceEvents"].as_array().unwrap().iter();
    let slices = Value::from_iter(events.filter(|it| it["cat"] == "sample").cloned());
    let expected = [
        "f 500.0 10000.0",
        "main 500.0 20000.0",
        "main 39500.0 10000.0",
    ];
    assert_eq!(rows(&slices, &["name", "ts", "dur"]), expected);
}

#[test]
fn duckdb_finds_the_step_region_and_line_of_each_sample() {
    let step = Frame {
        step: 7,
        start: at(50),
        end: at(70),
    };
    let scratch = run_of([annotated(0).with(|extras| extras.frames.list = vec![step])]);
    scratch.text("export parquet-samples run -o samples.parquet");
    let query = "select step, region, function, line, stack, count(*), min(time_ns) \
                 from 'samples.parquet' group by all order by 7";
    let script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))";
    let found = python()
        .args(["-c", script, query])
        .current_dir(scratch.path())
        .succeeds()
        .json();
    let expected = json!([
        [null, null, "setup", 41, "main;setup", 10, 500_000],
        [
            null,
            "kernel",
            "sweep",
            21,
            "main;solve;sweep",
            40,
            10_500_000
        ],
        [
            7,
            "kernel",
            "exp",
            22,
            "main;solve;sweep;exp",
            10,
            50_500_000
        ],
        [7, "kernel", "fib", 32, "main;solve;fib;fib", 10, 60_500_000],
    ]);
    assert_eq!(found, expected);
}
