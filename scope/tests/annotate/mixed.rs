//! Regions, `tracing` spans and a Fortran kernel in one program.

use scope_tests::{GFORTRAN, JSON, Library, Run, Scratch, cargo, root};

use crate::support::program::compiler_with;
use crate::support::{Trace, source};

#[test]
fn spans_of_any_crate_nest_with_fortran_regions_both_ways() {
    let mut build = cargo();
    build.args([
        "build",
        "--package=scope-fortran",
        "--package=scope-sdk",
        JSON,
    ]);
    let built = build.arg("--features=scope-sdk/tracing").succeeds();
    let names = ["scope", "scope_fortran", "tracing", "tracing_subscriber"];

    let scratch = Scratch::new();
    let module = root().join("scope-fortran/fortran/scope_profiler.f90");
    let kernel = source("mixed").with_file_name("kernel.f90");
    let mut fortran = scratch.command(GFORTRAN);
    fortran
        .args(["-c", "-fPIC", "-Wall", "-Wextra", "-Werror"])
        .args([module, kernel])
        .succeeds();

    compiler_with("rustc", &[("tracing", Library::of(&built, "tracing"))])
        .args(["--edition=2024", "--crate-type=lib", "--out-dir"])
        .args([scratch.path(), &source("third_party")])
        .succeeds();

    let mut rustc = compiler_with(
        "rustc",
        &names.map(|name| (name, Library::of(&built, name))),
    );
    // A library, so that the kernel comes before what it needs on the linker's command line.
    scratch
        .command("ar")
        .args(["rcs", "libkernel.a", "kernel.o"])
        .succeeds();
    rustc
        .args([
            "--edition=2024",
            "--extern=third_party",
            "-lstatic=kernel",
            "-L",
        ])
        .arg(scratch.path());
    rustc
        .arg(source("mixed"))
        .arg("--out-dir")
        .arg(scratch.path())
        .succeeds();
    scratch.command(scratch.join("mixed")).succeeds();

    let expected = [
        "mixed::main x1",
        "mixed::main > outer span x1",
        "mixed::main > outer span > kernel x1",
        "mixed::main > outer span > kernel > inner span x1",
    ];
    let trace = Trace::read(&scratch);
    assert_eq!(trace.tree(), expected);
    let place = format!("{}:4", source("third_party").display());
    assert_eq!(trace.locations("outer span"), [place]);
}
