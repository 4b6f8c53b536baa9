//! Data flows one way through the source: no circle of imports, and each room in its place.
//!
//! The source is read, not compiled, so all features and systems count at once. Only paths are
//! followed: a method call does not import the file that has the method's `impl` block.

mod imports;
mod made_up;
mod mentions;
mod modules;
mod rules;

use std::path::{Path, PathBuf};

use scope_tests::{Run, cargo, root};

use imports::imports;

/// The first file of each library, program and build script in the workspace.
fn crate_roots() -> Vec<PathBuf> {
    let mut metadata = cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata = metadata.succeeds().json();
    (metadata["packages"].as_array().unwrap().iter())
        .flat_map(|package| package["targets"].as_array().unwrap())
        .filter(|target| target["kind"][0] != "test")
        .map(|target| target["src_path"].as_str().unwrap().into())
        .collect()
}

/// The packages that a user of `scope-import` compiles.
fn dependencies_of_the_importer(options: &[&str]) -> Vec<String> {
    let mut tree = cargo();
    tree.args([
        "tree",
        "--locked",
        "--package=scope-import",
        "--edges=no-dev",
    ]);
    let listed = tree.arg("--prefix=none").args(options).succeeds().stdout;
    let names: Vec<_> = listed
        .lines()
        .filter_map(|line| line.split(' ').next())
        .map(String::from)
        .collect();
    assert!(names.iter().any(|name| name == "hdf5-metno"), "{listed}");
    names
}

fn importer() -> PathBuf {
    root().join("scope-import/src/lib.rs")
}

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_files_or_folders_import_each_other() {
    let roots = crate_roots();
    assert!(roots.contains(&importer()), "{roots:?}");
    let circles = |first: &Path| {
        let name = first.strip_prefix(root()).unwrap().display().to_string();
        let circles = rules::circles(&imports(first)).into_iter();
        circles.map(move |circle| format!("{name}: {circle}"))
    };
    assert_none(roots.iter().flat_map(|first| circles(first)));
}

#[test]
fn each_room_of_the_importer_uses_only_those_before_it() {
    let rooms = ["input", "run", "analysis", "output", "cli"];
    assert_none(rules::out_of_order(&imports(&importer()), &rooms));
}

#[test]
fn the_analyses_parse_no_arguments_and_print_nothing() {
    assert_none(rules::talk_to_the_user(&imports(&importer()), "analysis"));
}

#[test]
fn the_importer_does_not_depend_on_the_recorder() {
    let mut found = dependencies_of_the_importer(&[]);
    found.retain(|name| ["scope-sdk", "scope-core"].contains(&name.as_str()));
    assert_none(found);
}

#[test]
fn the_importer_as_a_library_leaves_out_what_only_the_command_line_needs() {
    let mut found = dependencies_of_the_importer(&["--no-default-features"]);
    found.retain(|name| {
        ["clap", "plotters", "syntect", "parquet"]
            .iter()
            .any(|it| name.starts_with(it))
    });
    assert_none(found);
}
