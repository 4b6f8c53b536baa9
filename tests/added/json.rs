//! Every new key of the JSON outputs, with the type of its value.
//!
//! `json_keys.txt` has a paragraph for each command line. Each further line is the path to a
//! value, with `[]` for any item of an array, and its type. The type is `any` where the fixtures
//! give only null.

use serde_json::{Value, json};

use crate::support::{fixtures, scope};

fn has(value: &Value, path: &str, kind: &str) -> bool {
    if let Some(rest) = path.strip_prefix("[]") {
        let mut items = value.as_array().into_iter().flatten();
        return items.any(|item| has(item, rest, kind));
    }
    if let Some(path) = path.strip_prefix('.') {
        let (key, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        return value.get(key).is_some_and(|it| has(it, rest, kind));
    }
    match kind {
        "array" => value.is_array(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "string" => value.is_string(),
        _ => kind == "any",
    }
}

fn missing<'a>(document: &Value, lines: &'a str) -> Vec<&'a str> {
    let is_there = |line: &str| {
        line.split_once(' ')
            .is_some_and(|(path, kind)| has(document, path, kind))
    };
    lines.lines().filter(|line| !is_there(line)).collect()
}

#[test]
fn every_json_output_keeps_its_new_keys() {
    let directory = fixtures();
    for paragraph in include_str!("json_keys.txt").split("\n\n") {
        let (line, keys) = paragraph.split_once('\n').unwrap();
        let document = scope(&directory, line).json();
        assert_eq!(missing(&document, keys), [""; 0], "{line}");
    }
}

#[test]
fn a_lost_key_or_a_changed_type_is_noticed_and_a_new_key_is_not() {
    let document = json!({"rows": [{"calls": 1.5, "name": "a"}], "new": 1});
    let lost = missing(
        &document,
        ".rows[].name string\n.rows[].calls integer\n.gone any",
    );
    assert_eq!(lost, [".rows[].calls integer", ".gone any"]);
}
