//! The programs and the recordings that the tests use.

use std::path::PathBuf;

use scope_tests::{Printed, Run, Scratch, command, root, scope_import};

/// One of `programs/`.
pub fn program(name: &str) -> PathBuf {
    root().join("tests/added/programs").join(name)
}

/// A directory with copies of the fixtures, such as `full` and `journal`.
pub fn fixtures() -> Scratch {
    let scratch = Scratch::new();
    let set = root().join("tests/fixtures/formats-2/.");
    command("cp")
        .arg("-R")
        .arg(set)
        .arg(scratch.path())
        .succeeds();
    scratch
}

/// Runs the command with the words of `line`, and expects it to succeed.
#[track_caller]
pub fn scope(directory: &Scratch, line: &str) -> Printed {
    let mut scope = scope_import();
    scope.current_dir(directory.path());
    scope.args(line.split_whitespace()).succeeds()
}
