//! Files that a release has written stay readable. The fixtures are never regenerated.

use std::fs;
use std::path::{Path, PathBuf};

use scope_tests::{Run, Scratch, call_paths, command, inspect, python, root, scope_import};
use serde_json::{Value, json};

fn fixture(name: &str) -> PathBuf {
    root().join("tests/fixtures/formats").join(name)
}

/// The values of `keys` in each of `rows`.
fn columns(rows: &Value, keys: &[&str]) -> Value {
    let cells = |row: &Value| Value::from_iter(keys.iter().map(|key| row[key].clone()));
    rows.as_array().unwrap().iter().map(cells).collect()
}

/// The total, own, shortest and longest time of the region `step`, whose source span is checked.
fn step_times(run: &Value) -> [i64; 4] {
    let mut regions = run["regions"].as_array().unwrap().iter();
    let step = regions.find(|region| region["name"] == "step").unwrap();
    assert_eq!(step["locations"], json!(["record.c:27-35"]));
    ["total_ns", "exclusive_ns", "min_ns", "max_ns"].map(|key| step[key].as_i64().unwrap())
}

/// The number and length of each frame, the slowest first.
fn frames(input: &Path) -> Value {
    let mut import = scope_import();
    import.args(["inspect", "--json", "--frames"]).arg(input);
    let run = import.succeeds().json();
    columns(&run["frames"]["slowest"], &["step", "wall_ns"])
}

/// Inspects a finished run of `record.c`, and checks all that does not depend on its timing.
fn finished_run(name: &str) -> Value {
    let run = inspect(fixture(name));
    let paths = json!({
        "MPI_Init_thread": 2, "MPI_Comm_rank": 2, "MPI_Finalize": 2, "work": 10,
        "step": 6, "step > step/sweep": 12, "step > MPI_Send": 3, "step > MPI_Recv": 3,
    });
    assert_eq!(json!(call_paths(&run)), paths, "{name}");
    let threads = columns(&run["threads"], &["rank", "calls"]);
    assert_eq!(threads, json!([[0, 15], [0, 5], [1, 15], [1, 5]]));
    let traffic = json!([{"from": 0, "to": 1, "count": 3, "bytes": 192}]);
    assert_eq!(run["messages"], traffic, "{name}");
    assert_eq!(run["metadata"]["directory"], "/srv/run", "{name}");
    assert_eq!(run["warnings"], json!([]), "{name}");
    run
}

#[test]
fn a_trace_and_its_columnar_profile_are_still_read() {
    for name in ["full", "columnar.h5"] {
        let run = finished_run(name);
        assert_eq!(step_times(&run), [193_620, 91_820, 2916, 82_263], "{name}");
        let lengths = json!([[10, 196_679], [11, 31_427], [12, 10_139]]);
        assert_eq!(frames(&fixture(name)), lengths, "{name}");
        assert_eq!(run["mpi"]["unmatched"], 0, "{name}");
    }
}

#[test]
fn a_summary_and_its_aggregate_profile_are_still_read() {
    for name in ["summary", "aggregate.h5"] {
        let times = step_times(&finished_run(name));
        assert_eq!(times, [209_078, 141_363, 3155, 54_803], "{name}");
        let lengths = json!([[10, 154_619], [11, 56_194], [12, 9217]]);
        assert_eq!(frames(&fixture(name)), lengths, "{name}");
    }
}

#[test]
fn the_journals_of_killed_runs_are_still_recovered() {
    let mapped = ([41_037, 39_455, 2465, 38_572], [172_553, 18_776, 5771]);
    let written = ([49_963, 48_311, 2514, 47_449], [194_234, 22_882, 7144]);
    for (name, (times, [a, b, c])) in [("journal-mapped", mapped), ("journal-written", written)] {
        // Recovery consumes the journal.
        let scratch = Scratch::new();
        let copy = scratch.join("run");
        let mut cp = command("cp");
        cp.arg("-R").arg(fixture(name)).arg(&copy).succeeds();
        let open = &inspect(&copy)["unfinished"][0]["threads"][0]["open"];
        assert_eq!(columns(open, &["name"]), json!([["step"]]), "{name}");

        scope_import().arg("recover").arg(&copy).succeeds();
        let trace = copy.join("run_rank00000.spt");
        let run = inspect(&trace);
        assert_eq!(columns(&run["threads"], &["calls"]), json!([[10], [5]]));
        assert_eq!(step_times(&run), times, "{name}");
        assert_eq!(frames(&trace), json!([[10, a], [11, b], [12, c]]), "{name}");
    }
}

/// A frame export, with its runs by id. Schema 2 has one run, whose id is empty.
fn read_frame_export(path: &Path) -> Value {
    if path.extension().unwrap() == "h5" {
        let reader = root().join("scope/tests/frames/read_hdf5.py");
        return python().arg(reader).arg(path).succeeds().json();
    }
    let run: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let id = run["run_id"].as_str().unwrap_or_default().to_owned();
    assert_eq!(run["schema_version"], if id.is_empty() { 2 } else { 3 });
    json!({ id: run })
}

/// Other programs read these, so what must hold is that we go on writing the same.
#[test]
fn the_frame_exports_are_still_written_as_they_were() {
    let scratch = Scratch::new();
    for (name, format, id) in [
        ("frames-2.json", "frames-json", ""),
        ("frames-3.json", "frames-json", "job7"),
        ("frames-2.h5", "frames-hdf5", ""),
        ("frames-3.h5", "frames-hdf5", "job7"),
    ] {
        let kept = &read_frame_export(&fixture(name))[id];
        let frames = &kept["ranks"][0]["frames"];
        assert_eq!(frames[0]["regions"]["MPI_Send"]["inclusive"], 0.000_024_355);
        assert_eq!(frames[1]["regions"]["device"]["exclusive"], 0.125);
        let last = json!([12.0, 0.0, 0.000_010_139, 0.0, 0.0, 0.0, 0.25]);
        assert_eq!(frames[2]["scalars"], last, "{name}");

        let mut export = scope_import();
        export.args(["export", format]).arg(fixture("full"));
        if !id.is_empty() {
            export.args(["--run-id", id]);
        }
        export.arg("-o").arg(scratch.join(name)).succeeds();
        let fresh = &read_frame_export(&scratch.join(name))[id];
        for key in ["frame_metric_names", "region_paths", "metadata", "ranks"] {
            assert_eq!(fresh[key], kept[key], "{key} of {name}");
        }
    }
}
