//! All that scope 0.1.0 offered is still offered. An addition passes here, and a removal fails.
//!
//! Do not edit these tests to make them pass: each stands for programs and scripts that users have.

mod command_line;
mod json;
mod native;
mod packages;
mod rust;
mod settings;

use std::path::PathBuf;

use scope_tests::{Printed, Run, Scratch, command, root, scope_import};

/// One of `programs/`.
fn program(name: &str) -> PathBuf {
    root().join("tests/tests/released/programs").join(name)
}

/// A directory with copies of the fixtures, such as `full` and `base`.
fn fixtures() -> Scratch {
    let scratch = Scratch::new();
    let sets = ["formats/.", "cloverleaf/."].map(|set| root().join("tests/fixtures").join(set));
    command("cp")
        .arg("-R")
        .args(sets)
        .arg(scratch.path())
        .succeeds();
    scratch
}

/// Runs `scope-import` with the words of `line`, and expects it to succeed.
#[track_caller]
fn import(directory: &Scratch, line: &str) -> Printed {
    let mut import = scope_import();
    import.current_dir(directory.path());
    import.args(line.split_whitespace()).succeeds()
}
