//! The new names by which Cargo, CMake, pkg-config and fpm know scope.

use std::fs;

use scope_tests::{Run, Scratch, cargo, root};

#[test]
fn the_packages_keep_their_features_and_commands() {
    let mut metadata = cargo();
    metadata.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata = metadata.succeeds().json();
    let package = |name| {
        let mut packages = metadata["packages"].as_array().unwrap().iter();
        packages.find(|it| it["name"] == name).expect(name)
    };
    for (name, feature) in [("scope-sdk", "rayon"), ("scope-import", "cli")] {
        assert!(package(name)["features"][feature].is_array(), "{feature}");
    }
    for (name, command) in [
        ("scope-import", "scope"),
        ("scope-mpi-build", "scope-build-mpi"),
    ] {
        let mut targets = package(name)["targets"].as_array().unwrap().iter();
        assert!(
            targets.any(|it| it["name"] == command && it["kind"][0] == "bin"),
            "{command}"
        );
    }
}

#[test]
fn cmake_keeps_its_function_to_instrument_a_target() {
    let scratch = Scratch::new();
    let script = format!(
        "include({:?})
        if(NOT COMMAND scope_instrument)
          message(FATAL_ERROR gone)
        endif()",
        root().join("packaging/scope-targets.cmake")
    );
    let script = scratch.write("check.cmake", script);
    scratch.command("cmake").arg("-P").arg(script).succeeds();
}

#[test]
fn pkg_config_and_fpm_keep_their_names() {
    for (file, start) in [
        ("packaging/scope.pc.in", "instrument_flags="),
        ("packaging/scope-static.pc.in", "instrument_flags="),
        ("packaging/scope-mpi.pc.in", "instrument_flags="),
        ("fpm.toml", "name = \"scope\""),
    ] {
        let text = fs::read_to_string(root().join(file)).unwrap();
        assert!(text.lines().any(|it| it.starts_with(start)), "{file}");
    }
}
