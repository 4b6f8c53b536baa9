//! The crate `tests/released` names every item. Here it is compiled without default features.

use std::process::Command;

use scope_tests::{Run, cargo, target_dir};
use serde_json::Value;

fn check(features: &str) -> Command {
    let mut check = cargo();
    check.args(["check", "--locked", "--package=scope-released"]);
    check.args(["--no-default-features", "--features", features]);
    check
}

#[test]
fn the_sdk_needs_no_feature() {
    check("").succeeds();
}

#[test]
#[ignore = "slow: checks the dependencies again, with other features"]
fn each_feature_of_the_sdk_works_alone() {
    for feature in ["serde", "tracing", "scope-sdk/hdf5"] {
        check(feature).succeeds();
    }
}

#[test]
#[ignore = "slow: checks the dependencies again, with other features"]
fn the_other_crates_need_no_default_feature() {
    check("other-crates").succeeds();
}

#[test]
#[ignore = "slow: checks the dependencies again, with other flags"]
fn the_sdk_keeps_its_items_when_it_is_compiled_out() {
    let mut check = check("");
    check.env("CARGO_TARGET_DIR", target_dir().join("scope_off"));
    check.env("RUSTFLAGS", "--cfg scope_off").succeeds();
}

#[test]
fn the_packages_keep_their_features_and_targets() {
    let mut metadata = cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata = metadata.succeeds().json();
    let named = |list: &Value, name: &str, kind: Option<&str>| {
        let mut list = list.as_array().unwrap().iter();
        let found = list.find(|it| it["name"] == name && kind.is_none_or(|k| has(&it["kind"], k)));
        found
            .unwrap_or_else(|| panic!("no {name} of kind {kind:?}"))
            .clone()
    };
    let package = |name| named(&metadata["packages"], name, None);

    for (name, features) in [
        ("scope-sdk", &["hdf5", "serde", "tracing"][..]),
        ("scope-fortran", &["hdf5"]),
        ("scope-import", &["static"]),
        ("scope-mpi", &["fortran", "hdf5"]),
    ] {
        for feature in features {
            assert!(
                package(name)["features"][feature].is_array(),
                "{name}/{feature}"
            );
        }
    }
    assert!(has(&package("scope-mpi")["features"]["default"], "fortran"));
    named(
        &package("scope-fortran")["targets"],
        "scope_fortran",
        Some("staticlib"),
    );
    named(
        &package("scope-import")["targets"],
        "scope-import",
        Some("bin"),
    );
    // Dependents' build scripts read variables that are named after it.
    assert_eq!(package("scope-fortran")["links"], "scope_fortran");
}

fn has(list: &Value, word: &str) -> bool {
    list.as_array()
        .is_some_and(|list| list.contains(&word.into()))
}
