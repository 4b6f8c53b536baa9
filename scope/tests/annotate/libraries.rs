//! A library that carries annotations through `scope-core`, with and without an application.

use std::fs;
use std::process::Command;

use scope_tests::{JSON, Library, Printed, Run, Scratch, cargo};

use crate::support::program::{compiler_with, instructions, without_annotations};
use crate::support::{Trace, source};

fn build(package: &str) -> Printed {
    cargo()
        .args(["build", "--package", package, JSON])
        .succeeds()
}

fn rustc(built: &Printed, libraries: &[&str]) -> Command {
    let library = |&name| -> (&str, Library) { (name, Library::of(built, name)) };
    compiler_with("rustc", &Vec::from_iter(libraries.iter().map(library)))
}

#[test]
fn scope_core_alone_links_one_other_crate() {
    let mut tree = cargo();
    tree.args([
        "tree",
        "--package=scope-core",
        "--target=all",
        "--prefix=none",
    ]);
    let tree = tree.arg("--edges=normal,no-proc-macro").succeeds().stdout;
    let crates = Vec::from_iter(tree.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(crates, ["scope-core", "pin-project-lite"]);
}

#[test]
fn without_an_application_a_library_has_the_code_it_would_have_without_annotations() {
    let (core, annotated) = (
        build("scope-core"),
        fs::read_to_string(source("library")).unwrap(),
    );
    let expected = instructions(&without_annotations(&annotated), rustc(&core, &[]));
    assert!(expected.len() > 10, "{expected:?}");
    assert_eq!(
        instructions(&annotated, rustc(&core, &["scope_core"])),
        expected
    );
}

#[test]
fn an_application_records_the_calls_of_a_library_in_its_own_tree() {
    let (sdk, scratch) = (build("scope-sdk"), Scratch::new());
    let mut library = rustc(&sdk, &["scope_core"]);
    library.args(["--edition=2024", "--crate-type=lib", "--out-dir"]);
    library
        .arg(scratch.path())
        .arg(source("library"))
        .succeeds();
    let mut program = rustc(&sdk, &["scope"]);
    program
        .args(["--edition=2024", "--extern=library", "-L"])
        .arg(scratch.path());
    program.arg("--out-dir").arg(scratch.path());
    program.arg(source("library_user")).succeeds();
    scratch.command(scratch.join("library_user")).succeeds();

    let trace = Trace::read(&scratch);
    for (name, calls) in [
        ("library::solve", 1),
        ("halo", 2),
        ("relax", 4),
        ("sweep", 4),
        ("library::Grid::wait", 1),
    ] {
        assert_eq!(trace.calls_of(name).count(), calls, "{name}");
    }
    let (main, solve) = (
        trace.only("library_user::main"),
        trace.only("library::solve"),
    );
    assert!(main.start < solve.start && solve.end < main.end);
    assert_eq!(trace.invocations("wait").count, 1);
}

/// Otherwise the library's own build would pass, and its users' would fail.
#[test]
fn what_would_not_compile_with_an_application_does_not_compile_without_one() {
    let core = build("scope-core");
    for (text, complaint) in [
        ("pub fn f() { scope_core::region!(1 + 2); }", "AsRef<"),
        (
            "pub fn f() -> impl Send { async { scope_core::region!(\"a\"); async {}.await } }",
            "cannot be sent between threads",
        ),
    ] {
        let scratch = Scratch::new();
        let mut rustc = rustc(&core, &["scope_core"]);
        rustc.args(["--edition=2024", "--crate-type=lib", "--out-dir"]);
        let failed = rustc
            .arg(scratch.path())
            .arg(scratch.write("lib.rs", text))
            .fails();
        assert!(failed.stderr.contains(complaint), "{}", failed.stderr);
    }
}
