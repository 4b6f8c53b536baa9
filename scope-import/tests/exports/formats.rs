//! What each export holds, for runs small enough to check by eye.

use std::fs;

use scope_tests::{Run, Scratch};
use serde_json::{Value, json};

use crate::runs::*;
use crate::support::*;

const OF_CALLS: [&str; 5] = [
    "chrome",
    "speedscope",
    "parquet",
    "timeline",
    "json --calls",
];
const OF_TOTALS: [&str; 4] = ["folded", "flamegraph", "csv", "json"];

fn export(scratch: &Scratch, arguments: &str) -> Value {
    scratch
        .cli(&format!("export {arguments}"))
        .succeeds()
        .json()
}

/// The `keys` of each of `rows` that has them all.
fn pick(rows: &Value, keys: &[&str]) -> Value {
    let fields = |row: &Value| {
        keys.iter()
            .map(|key| row.get(key).cloned())
            .collect::<Option<Value>>()
    };
    rows.as_array().unwrap().iter().filter_map(fields).collect()
}

#[test]
fn chrome_has_every_rank_and_thread_to_the_nanosecond() {
    let trace = export(
        &run_of([nested(0), sequence(1, &[("io", 1)])]),
        "chrome run",
    );
    assert_eq!(
        pick(&trace["traceEvents"], &["pid", "tid", "name", "ts", "dur"]),
        json!([
            [0, 1, "step", 0.0, 8.0],
            [0, 1, "kernel", 1.0, 1.0],
            [0, 1, "halo", 3.0, 4.0],
            [0, 1, "kernel", 4.0, 2.001],
            [0, 2, "kernel", 0.5, 0.5],
            [1, 1, "io", 0.0, 0.001],
        ])
    );
    assert_has(
        &trace.to_string(),
        &["\"rank 1\"", "\"worker\"", "main.rs:10:5-19:2"],
    );
}

#[test]
fn chrome_draws_a_message_from_inside_the_send_to_inside_the_receive() {
    let trace = export(&run_of(exchange()), "chrome run");
    assert_eq!(
        pick(&trace["traceEvents"], &["id", "ph", "pid", "tid", "ts"]),
        json!([[1, "s", 0, 1, 4.0], [1, "f", 1, 1, 5.999]])
    );
    assert_eq!(
        pick(&trace["traceEvents"], &["s", "name", "pid", "ts", "args"]),
        json!([["t", "from rank 0", 1, 5.999, {"tag": 7, "bytes": 800}]]),
        "without a mark to end at, Perfetto points the arrow at the later call: the send"
    );
}

#[test]
fn crossing_calls_keep_their_times_where_the_viewer_needs_them_to_nest() {
    let scratch = run_of([crossing()]);
    assert_eq!(
        pick(
            &export(&scratch, "chrome run")["traceEvents"],
            &["name", "tid", "dur"]
        ),
        json!([["a", 1, 4.0], ["b", 2, 6.0], ["c", 1, 1.0]])
    );
    assert_eq!(
        pick(
            &export(&scratch, "speedscope run")["profiles"][0]["events"],
            &["type", "frame", "at"]
        ),
        json!([
            ["O", 0, 0],
            ["O", 1, 2000],
            ["C", 1, 4000],
            ["C", 0, 4000],
            ["O", 1, 4000],
            ["O", 2, 5000],
            ["C", 2, 6000],
            ["C", 1, 8000],
        ])
    );
}

#[test]
fn folded_stacks_sum_own_times_over_ranks_and_threads() {
    assert_eq!(
        run_of([nested(0), nested(1)]).text("export folded run"),
        "step 6000\nstep;halo 3998\nstep;halo;kernel 4002\nstep;kernel 2000\nkernel 1000\n"
    );
}

#[test]
fn the_timeline_gives_each_call_the_chain_that_led_to_it() {
    assert_eq!(
        squeezed(&run_of([nested(0)]).text("export timeline run")),
        "Calls of run\n\nrank 0, main\nstart (s) duration call\n\
         0.000000000 8.00 us step at main.rs:10:5-19:2\n\
         0.000001000 1.00 us kernel at main.rs:10:5-19:2 -> a.f90:2\n\
         0.000003000 4.00 us halo at main.rs:10:5-19:2 -> a.f90:3\n\
         0.000004000 2.00 us kernel at main.rs:10:5-19:2 -> a.f90:3 -> a.f90:2\n\
         \nrank 0, worker\nstart (s) duration call\n\
         0.000000500 500 ns kernel at a.f90:2\n"
    );
}

#[test]
fn json_has_all_locations_and_a_chain_and_a_cost_for_each_path() {
    let run = export(&run_of([nested(0)]), "json run --calls");
    assert_eq!(
        pick(
            &run["regions"][0]["locations"],
            &["file", "line", "column", "end_line", "end_column"]
        ),
        json!([["main.rs", 10, 5, 19, 2], ["main.rs", 40, 5, 49, 2]])
    );
    let cost = |path: &Value| {
        let links = path["chain"].as_array().unwrap().iter();
        json!([
            Value::from_iter(links.map(|link| link["location"]["span"].clone())),
            path["total_ns"]
        ])
    };
    let kernels = run["tree"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|path| path["name"] == "kernel");
    assert_eq!(
        Value::from_iter(kernels.map(cost)),
        json!([
            [["main.rs:10:5-19:2", "a.f90:2"], 1000],
            [["main.rs:10:5-19:2", "a.f90:3", "a.f90:2"], 2001],
            [["a.f90:2"], 500],
        ])
    );
    let worker = &run["threads"][1];
    assert_eq!(
        pick(&worker["paths"], &["node", "total_ns"]),
        json!([[4, 500]])
    );
    assert_eq!(
        worker["calls"],
        json!([{"node": 4, "start_ns": 500, "end_ns": 1000, "exclusive_ns": 500}])
    );
}

#[test]
fn a_filter_leaves_out_rows_and_changes_no_number() {
    let scratch = run_of([nested(0), nested(1)]);
    let only = "run --include halo --ranks 1";
    assert_eq!(
        scratch.text(&format!("export folded {only}")),
        "step;halo 1999\n"
    );
    assert_eq!(
        scratch.text(&format!("export csv {only}")).lines().count(),
        2
    );
    assert_eq!(
        scratch
            .text(&format!("export timeline {only}"))
            .matches(" at ")
            .count(),
        1
    );
    let events = &export(&scratch, &format!("chrome {only}"))["traceEvents"];
    assert_eq!(
        pick(events, &["name", "pid", "dur"]),
        json!([["halo", 1, 4.0]])
    );
    let profiles = &export(&scratch, &format!("speedscope {only}"))["profiles"];
    assert_eq!(
        pick(&profiles[0]["events"], &["at"]),
        json!([[3000], [7000]])
    );
    assert_eq!(
        paths(&export(&scratch, &format!("json {only}"))["tree"]),
        ["step 1 8000 3000", "step/halo 1 4000 1999"]
    );
}

#[test]
fn several_runs_stay_apart() {
    let scratch = Scratch::new();
    save(&scratch, "old", [sequence(0, &[("f", 1000)])]);
    save(&scratch, "new", [sequence(0, &[("g", 2000)])]);
    let both = "--run old --run new";
    assert_eq!(
        scratch.text(&format!("export folded {both}")),
        "old;f 1000\nnew;g 2000\n"
    );
    let events = &export(&scratch, &format!("chrome {both}"))["traceEvents"];
    assert_eq!(
        pick(events, &["name", "pid", "dur"]),
        json!([["f", 0, 1.0], ["g", 1, 2.0]])
    );
    let profiles = &export(&scratch, &format!("speedscope {both}"))["profiles"];
    assert_eq!(pick(&profiles[1]["events"], &["frame"]), json!([[1], [1]]));
    let runs = &export(&scratch, &format!("json {both}"))["runs"];
    assert_eq!(
        pick(runs, &["label", "wall_ns"]),
        json!([["old", 1000], ["new", 2000]])
    );
}

#[test]
fn a_summary_gives_the_same_totals_and_is_refused_where_calls_are_needed() {
    let (calls, totals) = (run_of([nested(0)]), run_of([summary()]));
    for format in OF_TOTALS {
        let text = |scratch: &Scratch| scratch.text(&format!("export {format} run"));
        assert_eq!(
            text(&calls),
            text(&totals).replace("\"summary\":true", "\"summary\":false")
        );
    }
    for format in OF_CALLS {
        let refusal = format!("export {format} needs single calls");
        totals.refuses(
            &format!("export {format} run -o out"),
            &[&refusal, "summary"],
        );
        assert!(!totals.join("out").exists());
    }
}

#[test]
fn every_export_warns_of_dropped_calls_and_those_with_room_record_it() {
    let scratch = run_of([nested(0).with(|extras| extras.dropped = 1200)]);
    for format in OF_CALLS.into_iter().chain(OF_TOTALS) {
        let printed = scratch.cli(&format!("export {format} run -o -")).succeeds();
        assert_has(&printed.stderr, &["dropped 1,200 calls"]);
        assert_eq!(
            printed.stdout.contains("1,200 calls"),
            !matches!(format, "folded" | "csv"),
            "{format}"
        );
    }
}

#[test]
fn every_export_takes_an_empty_run_and_ends_quietly_at_a_closed_pipe() {
    let (empty, real) = (run_of([Trace::new(0, &[])]), cloverleaf("np1"));
    for format in OF_CALLS.into_iter().chain(OF_TOTALS) {
        let arguments = format!("export {format} run -o -");
        assert_has(
            &empty.cli(&arguments).succeeds().stderr,
            &["no calls were recorded"],
        );
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            real.cli(&arguments).stdout(writer).succeeds().stderr,
            "",
            "{format}"
        );
    }
}

#[test]
fn deep_recursion_takes_linear_space_and_keeps_its_time() {
    const DEPTH: i64 = 5000;
    let calls = Vec::from_iter((1..=DEPTH).map(|level| (level, 2 * DEPTH + 1 - level)));
    let scratch = run_of([Trace::new(0, &[("f", &calls)])]);
    for format in OF_CALLS.into_iter().chain(OF_TOTALS) {
        let bytes = scratch.text(&format!("export {format} run -o -")).len();
        assert!(bytes < 500 * DEPTH as usize, "{format}: {bytes}");
    }
    let folded = scratch.cli("export folded run").succeeds();
    let times = folded
        .stdout
        .lines()
        .map(|line| line.split_once(' ').unwrap().1.parse::<i64>().unwrap());
    assert_eq!(times.sum::<i64>(), 2 * DEPTH - 1);
    assert_has(&folded.stderr, &["cut at 1024 frames"]);
}

#[test]
fn no_text_export_holds_a_character_that_a_terminal_acts_on() {
    let scratch = run_of([sequence(0, &AWKWARD.map(|name| (name, 10)))]);
    for format in [
        "chrome",
        "speedscope",
        "timeline",
        "folded",
        "flamegraph",
        "csv",
        "json",
    ] {
        let text = scratch.text(&format!("export {format} run"));
        assert!(
            !text.contains(['\x1b', '\0']) && !text.contains("two\n"),
            "{format}"
        );
    }
    let folded = scratch.text("export folded run");
    assert_eq!(folded.lines().count(), AWKWARD.len());
    assert_has(
        &folded,
        &["a:b 10\na:b' 10\n", "\nstep_2 10\n", "\n#_note 10\n"],
    );
}

#[test]
fn a_profile_exports_as_its_traces_do_and_is_never_overwritten() {
    let scratch = run_of([nested(0), nested(1)]);
    scratch.cli("run -q -o run.h5").succeeds();
    for format in ["chrome", "speedscope", "timeline", "csv"] {
        let text = |input| scratch.text(&format!("export {format} {input}"));
        assert_eq!(text("run"), text("run.h5"));
    }
    let profile = fs::read(scratch.join("run.h5")).unwrap();
    scratch.refuses("export json run.h5 -o ./run.h5", &["is an input"]);
    assert_eq!(fs::read(scratch.join("run.h5")).unwrap(), profile);
}

#[test]
fn options_of_another_format_are_refused() {
    let scratch = run_of([nested(0)]);
    scratch.refuses("export csv run --calls", &["json only"]);
    scratch.refuses("export csv run --frame-region step", &["frames-json"]);
    scratch.refuses("export parquet run", &["binary", "-o"]);
}
