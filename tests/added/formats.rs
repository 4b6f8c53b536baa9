//! The files of the new format versions stay readable. The fixtures are never regenerated.

use std::fs;

use scope_tests::{Run, Scratch, call_paths, scope_import};
use serde_json::{Value, json};

use crate::support::{fixtures, scope};

fn inspect(directory: &Scratch, name: &str) -> Value {
    scope(directory, &format!("inspect --json {name}")).json()
}

/// The values of `keys` in each of `rows`, in the order of their text.
fn columns(rows: &Value, keys: &[&str]) -> Value {
    let cells = |row: &Value| Value::from_iter(keys.iter().map(|key| row[key].clone()));
    let mut rows = Vec::from_iter(rows.as_array().unwrap().iter().map(cells));
    rows.sort_by_key(Value::to_string);
    rows.into()
}

#[track_caller]
fn row<'a>(rows: &'a Value, key: &str, value: &str) -> &'a Value {
    let mut rows = rows.as_array().unwrap().iter();
    rows.find(|row| row[key] == value).expect(value)
}

/// What was measured: the time and the CPU time of `burn`, the samples on its line, and all samples.
fn measured(run: &Value) -> Value {
    let burn = row(&run["regions"], "name", "burn");
    assert_eq!(burn["locations"], json!(["/srv/run/record.c:14-16"]));
    let line = row(&run["samples"]["lines"], "function", "burn");
    assert_eq!(json!([line["line"], line["region"]]), json!([15, "burn"]));
    json!([
        burn["total_ns"],
        burn["counters"]["cpu-time"],
        line["own"],
        run["samples"]["count"]
    ])
}

/// Checks what the steps of `record.c` do, however they are timed.
fn assert_steps(run: &Value, steps: u64) {
    let paths = call_paths(run);
    for (path, calls) in [
        ("step", 2),
        ("step > burn", 1),
        ("step > MPI_Iprobe", 8),
        ("step > omp parallel step:32", 2),
    ] {
        assert_eq!(paths[path], calls * steps, "{path}");
    }
    let openmp = columns(&run["openmp"]["regions"], &["line", "threads"]);
    assert_eq!(openmp, json!([[32, 2]]));
    let traffic = json!([{"from": 0, "to": 1, "count": steps, "bytes": 64 * steps}]);
    assert_eq!(run["messages"], traffic);
    let site = row(&run["mpi"]["sites"], "call", "MPI_Allreduce");
    let site = json!([site["function"], site["line"], site["calls"], site["bytes"]]);
    assert_eq!(site, json!(["step", 39, 2 * steps, 32 * steps]));
}

fn assert_whole(run: &Value) {
    assert_steps(run, 3);
    assert_eq!(run["dropped"], 0);
    let calls = |name| &row(&run["regions"], "name", name)["calls"];
    assert_eq!(
        [calls("help"), calls("sweep"), calls("deep")],
        [20, 12, 128]
    );
    assert!(!call_paths(run).contains_key("warm up"), "it was reset");
    let warnings = run["warnings"].to_string();
    assert!(
        warnings.contains("has 2 calls nested too deeply") && !warnings.contains("damaged"),
        "{warnings}"
    );
    assert_eq!(
        columns(&run["processes"], &["allowed_cpus"]),
        json!([[[0, 1]], [[0, 1]]])
    );
}

/// Checks what only single calls show: whom threads worked for, and the messages one by one.
fn assert_links_and_messages(run: &Value) {
    let paths = call_paths(run);
    assert_eq!(paths["setup > help"], 20);
    assert_eq!(
        paths["step > omp parallel step:32 > omp work step:32 > sweep"],
        12
    );
    let sent = row(&run["mpi"]["volumes"], "kind", "point_to_point");
    assert_eq!(
        json!([sent["communicator"], sent["bytes"]]),
        json!(["pair (ranks 0-1)", 192])
    );
}

#[test]
fn a_trace_and_its_columnar_profile_are_still_read() {
    let directory = fixtures();
    for name in ["full", "columnar.h5"] {
        let run = inspect(&directory, name);
        assert_whole(&run);
        assert_links_and_messages(&run);
        assert_eq!(
            measured(&run),
            json!([1_211_067_153, 72_350_581, 18, 52]),
            "{name}"
        );
        assert_eq!(run["mpi"]["wait_ns"], 1_323_621_685, "{name}");
        assert_eq!(run["ended"], "exit");
        let open = columns(&run["open"], &["rank", "name"]);
        assert_eq!(open, json!([[0, "never ends"], [1, "never ends"]]));
    }
}

#[test]
fn a_summary_and_its_aggregate_profile_are_still_read() {
    let directory = fixtures();
    for name in ["summary", "aggregate.h5"] {
        let run = inspect(&directory, name);
        assert_whole(&run);
        assert_eq!(
            measured(&run),
            json!([1_013_545_488, 70_288_950, 17, 43]),
            "{name}"
        );
    }
}

#[test]
fn the_profile_of_a_window_is_still_read_as_one() {
    let directory = fixtures();
    let (kept, fresh) = (
        inspect(&directory, "window.h5"),
        inspect(&directory, "full --steps 11"),
    );
    assert_steps(&kept, 1);
    assert_eq!(measured(&kept), json!([438_493_258, 24_032_525, 7, 19]));
    assert_eq!(kept["mpi"]["wait_ns"], fresh["mpi"]["wait_ns"]);
    assert!(kept["window"].is_string() && kept["window"] == fresh["window"]);
}

#[test]
fn the_journals_of_a_killed_run_are_still_recovered() {
    let directory = fixtures();
    scope(&directory, "recover journal");
    let run = inspect(&directory, "journal");
    assert_whole(&run);
    assert_links_and_messages(&run);
    assert_eq!(measured(&run), json!([1_399_464_593, 78_171_128, 19, 92]));
    assert_eq!(run["ended"], "killed");
    let awaited = columns(
        &run["waiting"][0]["operations"],
        &["kind", "peer", "tag", "communicator"],
    );
    assert_eq!(awaited, json!([["receive", 1, 8, "pair"]]));
    assert_eq!(run["waiting"][0]["called_from"], "main (record.c:84)");
}

#[test]
fn the_ends_of_futures_are_still_read() {
    let run = inspect(&fixtures(), "future");
    let counts = columns(
        &run["regions"],
        &["name", "calls", "invocations", "cancelled", "wall_ns"],
    );
    assert_eq!(counts, json!([["task", 2, 2, 1, 108_072]]));
}

#[test]
fn the_checksum_of_a_profile_is_still_checked() {
    let directory = fixtures();
    let mut bytes = fs::read(directory.join("columnar.h5")).unwrap();
    assert!(bytes.ends_with(b"SCOPESUM"));
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    let damaged = directory.write("damaged.h5", bytes);
    let refusal = scope_import().arg("inspect").arg(damaged).fails().stderr;
    assert!(refusal.contains("checksum"), "{refusal}");
}
