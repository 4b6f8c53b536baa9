//! Reading a profile back through `scope-import`.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::{Run, scope_import};

/// What `scope-import inspect --json` says of a trace, a directory or a profile.
#[track_caller]
pub fn inspect(input: impl AsRef<Path>) -> Value {
    let mut import = scope_import();
    import
        .args(["inspect", "--json"])
        .arg(input.as_ref())
        .succeeds()
        .json()
}

/// The number of calls on each path of an [`inspect`]ed tree, by names such as `outer > inner`.
pub fn call_paths(inspected: &Value) -> BTreeMap<String, u64> {
    let tree = inspected["tree"].as_array().expect("a tree");
    let path_of = |row: &Value| {
        let parent = |row: &&Value| Some(&tree[usize::try_from(row["parent"].as_u64()?).ok()?]);
        let rows = std::iter::successors(Some(row), parent);
        let mut names: Vec<_> = rows
            .map(|row| row["name"].as_str().expect("a name"))
            .collect();
        names.reverse();
        (names.join(" > "), row["calls"].as_u64().expect("a count"))
    };
    tree.iter().map(path_of).collect()
}
