//! Fortran and C inside the session of a Rust host.

use scope_tests::{GFORTRAN, JSON, Library, Run, Scratch, cargo};
use serde_json::Value;

use crate::program::{source, test_source};
use crate::saved::Saved;

/// The flags with which rustc finds our two crates. A package of its own would build them anew.
fn our_crates() -> Vec<String> {
    let mut build = cargo();
    let built = build
        .args(["build", "--package=scope-fortran", JSON])
        .succeeds();
    let mut flags = ["scope", "scope_fortran"]
        .map(|name| Library::of(&built, name).flags(name))
        .concat();
    for line in built.stdout.lines() {
        let message: Value = serde_json::from_str(line).unwrap();
        let paths = message["linked_paths"].as_array().into_iter().flatten();
        flags.extend(paths.filter_map(Value::as_str).map(|it| format!("-L{it}")));
    }
    flags
}

#[test]
fn a_kernel_joins_its_hosts_session_and_can_neither_wipe_nor_stop_it() {
    let directory = Scratch::new();
    let mut compile = directory.command(GFORTRAN);
    compile
        .args(["-c", "-fPIC"])
        .arg(source("fortran/scope_profiler.f90"));
    compile
        .args(["conformance/support.f90", "host/kernel.f90"].map(test_source))
        .succeeds();
    let mut compile = directory.command("cc");
    compile
        .args(["-c", "-fPIC", "-o", "c.o", "-I"])
        .arg(source("include"));
    compile.arg(test_source("host/kernel.c")).succeeds();
    let mut archive = directory.command("ar");
    archive
        .args(["rcs", "libkernels.a", "support.o", "kernel.o", "c.o"])
        .succeeds();
    let mut rustc = directory.command("rustc");
    rustc.args([
        "--edition=2024",
        "-Cstrip=debuginfo",
        "-L.",
        "-lstatic=kernels",
    ]);
    rustc
        .args(our_crates())
        .arg(test_source("host/main.rs"))
        .succeeds();

    assert_eq!(
        directory.command(directory.join("main")).succeeds().stderr,
        ""
    );

    let saved = Saved::read(&directory);
    let chain = ["rust", "fortran", "c", "callback"];
    assert_eq!(chain.map(|name| saved.calls(name)), [2; 4]);
    assert!(saved.nests(&chain));
    assert_eq!(saved.calls("shared"), 3);
    assert!(!directory.join("kernel_rank00005.spt").exists());
}
