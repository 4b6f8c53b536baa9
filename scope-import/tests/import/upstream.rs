//! Against the real scope-profiler 0.7.5, in both directions.

use std::collections::BTreeMap;

use scope_tests::{Run, Scratch, python};
use scope_trace::side::{OpenCall, Record, Side};
use scope_trace::{Ended, RegionInfo};
use serde_json::{Value, json};

use crate::support::*;

/// Runs a command of `upstream.py`.
pub fn upstream(scratch: &Scratch, arguments: &str) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/import/upstream.py");
    python()
        .arg(script)
        .args(arguments.split_whitespace())
        .current_dir(scratch.path())
        .succeeds()
        .stdout
}

/// Expects the same calls, totals, exclusive times, minima and maxima as upstream finds in each input.
#[track_caller]
fn assert_agrees(scratch: &Scratch, inputs: &str) {
    let theirs: Value =
        serde_json::from_str(&upstream(scratch, &format!("numbers {inputs}"))).unwrap();
    for input in inputs.split_whitespace() {
        let ours = scratch.json(input);
        let numbers = ours["regions"].as_array().unwrap().iter().map(|region| {
            let keys = ["calls", "total_ns", "exclusive_ns", "min_ns", "max_ns"];
            (
                region["name"].as_str().unwrap(),
                keys.map(|key| &region[key]),
            )
        });
        assert_eq!(
            json!(BTreeMap::from_iter(numbers)),
            theirs[input],
            "{input}"
        );
    }
}

fn names(tree: &Value) -> Vec<String> {
    paths(tree)
        .iter()
        .map(|row| row.split(' ').next().unwrap().to_owned())
        .collect()
}

#[test]
fn the_cloverleaf_runs_have_upstreams_numbers_to_the_nanosecond() {
    let (scratch, mut inputs) = (Scratch::new(), String::new());
    for name in ["base", "repeat", "bigger", "np1", "np2"] {
        std::fs::rename(cloverleaf(name).join("run"), scratch.join(name)).unwrap();
        scratch.text(&format!("{name} -o {name}.h5"));
        inputs += &format!("{name} {name}.h5 ");
    }
    scratch.text("base -o small.h5 --compress");
    upstream(&scratch, "same-import base base.h5");
    assert_agrees(&scratch, &(inputs + "small.h5 theirs.h5"));
}

#[test]
fn upstream_reads_a_window_that_leaves_some_regions_without_calls() {
    let scratch = cloverleaf("base");
    scratch.text("run --from 1s --to 2s -o times.h5");
    scratch.text("run --within advection -o within.h5");
    assert_agrees(&scratch, "times.h5 within.h5");
}

#[test]
fn upstream_reads_overlapping_threads_and_a_summary_from_our_profiles() {
    let calls = |from| {
        vec![
            ("outer", (from, from + 50)),
            ("inner", (from + 10, from + 45)),
        ]
    };
    let threaded = Trace::threaded(0, &[("", calls(30)), ("worker", calls(1))]);
    let scratch = run_of([threaded, Trace::new(1, &[("outer", &[(1, 9)])])]);
    scratch.text("run -o threads.h5");
    assert_eq!(upstream(&scratch, "threads threads.h5"), "main worker\n");

    crate::round_trip::summary(0).write(&scratch);
    scratch.text("run/p_rank00000.spt -o summary.h5");
    assert_agrees(&scratch, "threads.h5 summary.h5");
}

#[test]
fn upstream_finds_the_completed_calls_alone_in_a_profile_with_open_ones() {
    let mut trace = Trace::threaded(0, &[("", vec![("step", (20, 50)), ("work", (30, 40))])]);
    let extras = trace.extras.as_mut().unwrap();
    let record = Record {
        kind: OpenCall::KIND,
        time: 10,
        head: extras.regions.len() as u32,
        words: &[90, 60, 0],
    };
    extras.regions.push(RegionInfo::new("main", None));
    extras.totals.count(record);
    extras.ended = Some(Ended::Killed);
    trace.records.push((0, record));
    let scratch = run_of([trace]);
    scratch.text("run -o open.h5");
    assert_eq!(scratch.json("open.h5")["open"][0]["open_ns"], 90);
    assert_agrees(&scratch, "open.h5");
}

#[test]
fn profiles_of_python_and_of_the_c_library_are_read_and_rewritten() {
    let scratch = Scratch::new();
    upstream(&scratch, "record");
    let mut inputs = String::new();
    for name in ["plain", "gzip", "tasks", "aggregate", "c_rank00000"] {
        scratch.text(&format!("{name}.h5 -o {name}-again.h5"));
        assert_eq!(
            scratch.json(&format!("{name}.h5"))["tree"],
            scratch.json(&format!("{name}-again.h5"))["tree"]
        );
        inputs += &format!("{name}.h5 {name}-again.h5 ");
    }
    assert_agrees(&scratch, &inputs);
    assert_eq!(
        names(&scratch.json("tasks.h5")["tree"]),
        ["main", "main/step", "task", "task/inner", "worker"]
    );
    assert_eq!(
        names(&scratch.json(".")["tree"]),
        ["c", "c/c"],
        "a directory's inputs are its ranks' files"
    );

    scratch.refuses("schema1.h5", &["schema1.h5", "schema 1"]);
    scratch.refuses("mistyped.h5", &["mistyped.h5", "/region_table/names"]);
    scratch.refuses("zstd.h5", &["zstd.h5", "zstd filter"]);
    scratch.refuses("foreign.h5", &["foreign.h5", "no profile"]);
    scratch.refuses("overrun.h5", &["overrun.h5", "run past"]);
    scratch.refuses(
        "negative.h5",
        &["negative.h5", "ends before it starts", "event 1"],
    );
    let bytes = std::fs::read(scratch.join("plain.h5")).unwrap();
    scratch.write("cut.h5", &bytes[..bytes.len() / 2]);
    scratch.refuses("cut.h5", &["cut.h5", "damaged"]);
}

#[test]
fn a_merge_nests_native_calls_in_the_drivers_threads_and_keeps_what_we_do_not_model() {
    let scratch = Scratch::new();
    let driver: Value = serde_json::from_str(&upstream(&scratch, "record")).unwrap();
    let within = |file: &str, region: &str| {
        let start = driver[file][region].as_i64().unwrap();
        (start + 1, start + 2)
    };

    Trace::new(0, &[("kernel", &[within("plain", "step")])]).write(&scratch);
    scratch.text("run --merge plain.h5 -o plain.h5");
    assert_eq!(
        names(&scratch.json("plain.h5")["tree"]),
        ["main", "main/step", "main/step/kernel"]
    );
    scratch.refuses(
        "run --merge plain.h5",
        &["plain.h5", "\"kernel\"", "cannot be merged"],
    );
    scratch.refuses("run --merge aggregate.h5", &["aggregate.h5", "only totals"]);
    let check = "check gzip.h5 aggregate.h5 --max-regression 5 --metric wall";
    scratch.refuses(check, &["aggregate.h5", "no wall time"]);

    let threads = [
        ("", vec![("kernel", within("tasks", "step"))]),
        ("", vec![("omp", within("tasks", "step"))]),
        ("", vec![("helper", within("tasks", "worker"))]),
    ];
    let worker = driver["worker_id"].as_u64().unwrap();
    Trace::threaded(0, &threads)
        .with(|extras| extras.threads[2].native_id = worker)
        .write(&scratch);
    let printed = scratch.cli("run --merge tasks.h5 -o merged.h5").succeeds();
    assert_has(
        &printed.stderr,
        &["left out /events/call_ids, /events/parent_ids"],
    );
    let expected = [
        "main",
        "main/step",
        "main/step/kernel",
        "omp",
        "task",
        "task/inner",
        "worker",
        "worker/helper",
    ];
    assert_eq!(names(&scratch.json("merged.h5")["tree"]), expected);
    upstream(&scratch, "kept tasks.h5 merged.h5");
    assert_agrees(&scratch, "plain.h5 merged.h5");
}
