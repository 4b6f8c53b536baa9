//! A user's directory, with sources and traces, in which `scope-import` runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use scope_tests::{Run, Scratch, root};
use serde_json::Value;

use crate::traces::Trace;

#[derive(Default)]
pub struct Project(pub Scratch);

/// A report, and the data embedded in it.
pub struct Page {
    pub html: String,
    pub data: Value,
}

impl Project {
    /// One with these ranks in its directory `run`.
    pub fn with(ranks: impl IntoIterator<Item = Trace>) -> Self {
        let project = Self::default();
        project.record("run", ranks);
        project
    }

    pub fn record(&self, name: &str, ranks: impl IntoIterator<Item = Trace>) {
        (0..)
            .zip(ranks)
            .for_each(|(rank, trace)| trace.write(&self.0.join(name), rank));
    }

    pub fn import(&self) -> Command {
        self.0.command(env!("CARGO_BIN_EXE_scope-import"))
    }

    pub fn report(&self, arguments: &[&str]) -> Page {
        let printed = self.import().arg("report").args(arguments).succeeds();
        assert_eq!(printed.stdout, "wrote report.html\n");
        Page::read(self.0.join("report.html"))
    }
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        let html = fs::read_to_string(path).unwrap();
        let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
        let data = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        Self { html, data }
    }

    /// The array at a JSON pointer.
    pub fn list(&self, pointer: &str) -> &[Value] {
        let value = self.data.pointer(pointer).and_then(Value::as_array);
        value.unwrap_or_else(|| panic!("the page has no {pointer}"))
    }

    /// One field of each object in an array.
    pub fn column(&self, pointer: &str, field: &str) -> Value {
        self.list(pointer)
            .iter()
            .map(|row| row[field].clone())
            .collect()
    }
}

/// One of the recorded CloverLeaf runs.
pub fn cloverleaf(name: &str) -> String {
    format!("{}/tests/fixtures/cloverleaf/{name}", root().display())
}
