//! Make and f2py, through the pkg-config files of an installation.

use std::process::Command;

use scope_tests::{Run, Scratch, command, python, scope_import};

use crate::outside::{
    assert_mpi_series_is_profiled, assert_plain_series_is_profiled, assert_series_is_profiled,
    assert_tree, examples, needs_library, prefix,
};

fn make(project: &Scratch, folder: &str) -> Command {
    let mut make = project.command("make");
    make.env("PKG_CONFIG_PATH", prefix().join("lib/pkgconfig"));
    make.args(["-C", folder]);
    make
}

#[test]
fn make_links_the_shared_or_the_static_library() {
    for (package, shared) in [("SCOPE=scope", true), ("SCOPE=scope-static", false)] {
        let project = examples(&["make", "programs"]);
        make(&project, "make").arg(package).succeeds();
        for program in ["make/series_fortran", "make/series_c"].map(|p| project.join(p)) {
            assert_series_is_profiled(&program);
            assert_eq!(needs_library(&program, "libscope_fortran.so"), shared);
        }
        assert_plain_series_is_profiled(&project.join("make/series_instrumented"));
        assert!(!needs_library(
            &project.join("make/series_c"),
            "libgfortran.so.5"
        ));
    }
}

#[test]
fn the_shared_libraries_may_come_before_the_sources_and_need_no_search_path() {
    let project = examples(&["programs"]);
    // CMake and Meson pass on the linker's own flags, and replace -L and -l.
    let script = "
        libs() { pkg-config --cflags --libs-only-other $1; }
        cc -Wl,--as-needed $(libs scope) programs/series.c -lm -o series
        mpif90.openmpi -Wl,--as-needed $(libs scope-mpi) programs/series_mpi.F90 -o series_mpi";
    let mut shell = project.command("sh");
    shell.env("PKG_CONFIG_PATH", prefix().join("lib/pkgconfig"));
    shell.args(["-ec", script]).succeeds();
    assert_series_is_profiled(&project.join("series"));
    assert_mpi_series_is_profiled(&project.join("series_mpi"));
}

#[test]
fn make_links_the_mpi_wrappers() {
    let project = examples(&["make", "programs"]);
    make(&project, "make")
        .args(["MPIFC=mpif90.openmpi", "series_mpi"])
        .succeeds();
    assert_mpi_series_is_profiled(&project.join("make/series_mpi"));
}

#[test]
fn the_shared_library_exports_only_its_own_names_and_needs_no_fortran_runtime() {
    let library = prefix().join("lib/libscope_fortran.so");
    let mut nm = command("nm");
    let listed = nm
        .args(["--dynamic", "--defined-only", "-j"])
        .arg(&library)
        .succeeds()
        .stdout;
    assert!(listed.lines().any(|symbol| symbol == "scope_begin"));
    let is_ours = |symbol: &str| {
        [
            "scope_",
            "GOMP_",
            "ompt_start_tool",
            "__return__",
            "__cyg_profile_func_",
        ]
        .iter()
        .any(|it| symbol.starts_with(it))
    };
    assert!(listed.lines().all(is_ours), "{listed}");
    assert!(!needs_library(&library, "libgfortran.so.5"));
}

#[test]
fn f2py_kernels_nest_in_python_regions_whichever_side_merges() {
    let project = examples(&["python"]);
    let directory = project.join("python");
    let python_path = python();
    let environment = python_path
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    make(&project, "python").envs(environment).succeeds();
    let driver = |options: &[&str]| {
        let printed = python()
            .current_dir(&directory)
            .arg("driver.py")
            .args(options)
            .succeeds();
        assert!(printed.stdout.contains("3.1416\n"), "{printed:?}");
    };

    driver(&["--merged"]);
    driver(&[]);
    let mut import = scope_import();
    import.args(["traces", "--merge", "python.h5", "-o", "ours.h5"]);
    import.current_dir(&directory).succeeds();

    let nested = "python:step > fortran:series";
    let upstream_paths = "import sys, scope_profiler\n\
        for call in scope_profiler.read_h5(sys.argv[1]).call_stack(): print(call['call_path'])";
    for profile in ["merged.h5", "ours.h5"].map(|name| directory.join(name)) {
        assert_tree(&profile, &[("python:step", 5), (nested, 5)]);
        let printed = python()
            .args(["-c", upstream_paths])
            .arg(profile)
            .succeeds();
        assert_eq!(printed.stdout, format!("python:step\n{nested}\n").repeat(5));
    }
}
