//! Every key of every JSON output, with the type of its value.
//!
//! `json_keys.txt` has a paragraph for each command line. Each further line is the path to a
//! value, with `[]` for any item of an array, and its type. The type is `any` where the fixtures
//! give only null.

use std::collections::BTreeSet;
use std::future::ready;
use std::pin::pin;
use std::task::{Context, Waker};

use scope::{ProfileFuture, Region};
use scope_tests::{Run, Scratch, python};
use serde_json::Value;

use crate::{fixtures, import};

/// The lines of `json_keys.txt` that `value` satisfies.
fn offer(path: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kinds: &[&str] = match value {
        Value::Null => &[],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["number", "integer"],
        Value::String(_) => &["string"],
        Value::Array(items) => {
            items
                .iter()
                .for_each(|item| offer(&format!("{path}[]"), item, lines));
            &["array"]
        }
        Value::Object(members) => {
            for (key, member) in members {
                offer(&format!("{path}.{key}"), member, lines);
            }
            &["object"]
        }
    };
    lines.extend(
        kinds
            .iter()
            .chain(&["any"])
            .map(|kind| format!("{path} {kind}")),
    );
}

/// Those of the `wanted` lines that `document` does not satisfy.
pub fn missing<'a>(document: &Value, wanted: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut offered = BTreeSet::new();
    offer("", document, &mut offered);
    wanted
        .into_iter()
        .filter(|line| !offered.contains(*line))
        .collect()
}

/// No fixture has a future.
fn record_a_future(directory: &Scratch) {
    let session = scope::init(directory.join("futures/run")).unwrap();
    let future = pin!(ready(()).profiled(Region::new("task")));
    assert!(
        future
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_ready()
    );
    session.finish().unwrap();
}

#[test]
fn every_json_output_keeps_its_keys() {
    let directory = fixtures();
    record_a_future(&directory);
    let mut lost = Vec::new();
    for paragraph in include_str!("json_keys.txt").split("\n\n") {
        let (line, keys) = paragraph.split_once('\n').unwrap();
        let document = import(&directory, line).json();
        lost.extend(
            missing(&document, keys.lines())
                .iter()
                .map(|key| format!("{line}: {key}")),
        );
    }
    assert!(lost.is_empty(), "{lost:#?}");
}

#[test]
fn the_parquet_export_keeps_its_columns_and_its_facts() {
    let directory = fixtures();
    import(&directory, "export parquet full -o calls.parquet");
    let read = "import duckdb, json\n\
        calls = duckdb.sql('FROM calls.parquet WHERE parent_id IS NOT NULL AND line > 0')\n\
        facts = dict(duckdb.sql(\"SELECT key, value FROM parquet_kv_metadata('calls.parquet')\").fetchall())\n\
        print(json.dumps({'runs': json.loads(facts[b'scope.runs']), **dict(zip(calls.columns, calls.fetchall()[0]))}))";
    let mut python = python();
    let document = python
        .current_dir(directory.path())
        .args(["-c", read])
        .succeeds()
        .json();
    let integers = "rank thread id parent_id depth line start_ns end_ns duration_ns exclusive_ns \
        runs[].origin_ns runs[].dropped";
    let typed = |keys: &'static str, kind| keys.split(' ').map(move |key| format!(".{key} {kind}"));
    let wanted: Vec<_> = typed(integers, "integer")
        .chain(typed("run thread_name name file runs[].label", "string"))
        .chain(typed("runs[].metadata", "object"))
        .chain(typed("runs[].warnings", "array"))
        .collect();
    assert_eq!(
        missing(&document, wanted.iter().map(String::as_str)),
        [""; 0]
    );
}

#[test]
fn a_lost_key_or_a_changed_type_is_noticed_and_a_new_key_is_not() {
    let document = serde_json::json!({"rows": [{"calls": 1.5, "name": "a"}], "new": 1});
    let wanted = [".rows[].name string", ".rows[].calls integer", ".gone any"];
    assert_eq!(missing(&document, wanted), wanted[1..]);
}
