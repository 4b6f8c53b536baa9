//! Programs of each kind get an answer, and keep their input and output.

use std::fs::{self, File};

use scope_tests::{GFORTRAN, Run, SYSTEM_LIBRARIES, call_paths, fortran_library, root};

use crate::place::{ONE_TRACE, Place, hottest, source};

#[test]
fn a_c_program_gets_its_answer_on_stderr() {
    let place = Place::with("work");
    let printed = place.run(&["./work"]).succeeds();
    assert_eq!(printed.stdout, "worked\n");
    for part in ["burn", "work.c", "report scope-traces -o report.html"] {
        assert!(printed.stderr.contains(part), "{part}: {printed:?}");
    }
    assert!(!printed.stderr.contains("warning"), "{printed:?}");
    assert_eq!(place.list("scope-traces"), ONE_TRACE);
    let recorded = place.recorded();
    assert_eq!(hottest(&recorded), "burn");
    assert_eq!(recorded["ended"], "finished");
}

#[test]
fn a_fortran_program_is_sampled() {
    let place = Place::new();
    place.compile(GFORTRAN, "series.f90", &["-o", "series"]);
    assert_eq!(place.run(&["./series"]).succeeds().stdout, "positive: T\n");
    assert!(hottest(&place.recorded()).ends_with("harmonic"));
}

#[test]
fn a_rust_program_is_sampled() {
    let place = Place::new();
    let program =
        "#[inline(never)] fn count() { let mut i = 0u32; while i < 200_000_000 { i += 1 } }
        fn main() { std::thread::spawn(count).join().unwrap() }";
    place.write("tally.rs", program);
    place.command("rustc").args(["-g", "tally.rs"]).succeeds();
    place.run(&["./tally"]).succeeds();
    assert_eq!(hottest(&place.recorded()), "tally::count");
}

#[test]
fn python_is_sampled_and_the_regions_of_its_extension_join_the_session() {
    let place = Place::new();
    let mut compiler = place.command("cc");
    compiler.args([
        "-g",
        "-shared",
        "-fPIC",
        "-DPLUGIN",
        "-o",
        "plugin.so",
        "-I",
    ]);
    compiler.arg(root().join("scope-fortran/include"));
    compiler.arg(source("regions.c")).arg(fortran_library());
    compiler.args(SYSTEM_LIBRARIES).succeeds();
    let script = "import ctypes\nfor _ in range(4): ctypes.CDLL('./plugin.so').burn_in_region()";
    let printed = place.run(&["python3", "-c", script]).succeeds();
    assert!(!printed.stderr.contains("scope:"), "{printed:?}");
    let recorded = place.recorded();
    assert_eq!(call_paths(&recorded)["burn"], 4);
    assert_eq!(hottest(&recorded), "burn_in_region");
}

#[test]
fn an_annotated_program_keeps_its_recorder_and_gains_samples() {
    let place = Place::new();
    place.c("cc", source("regions.c"), &["-g"]);
    let printed = place.run(&["./regions", "own"]).succeeds();
    assert!(!printed.stderr.contains("scope:"), "{printed:?}");
    assert_eq!(place.list("scope-traces"), ONE_TRACE);
    let recorded = place.recorded();
    assert_eq!(call_paths(&recorded)["burn"], 2);
    assert_eq!(hottest(&recorded), "burn_in_region");
}

#[test]
fn input_arguments_and_output_pass_through_byte_for_byte() {
    let place = Place::new();
    let input = File::open(place.write("input", b"one\0\xff\n")).unwrap();
    let output = File::create(place.join("output")).unwrap();
    let script = r#"cat; printf '%s|' "$@"; echo own >&2"#;
    let mut run = place.run(&["sh", "-c", script, "sh", "-o", "", "a b", "--help"]);
    let printed = run.stdin(input).stdout(output).succeeds();
    let written = fs::read(place.join("output")).unwrap();
    assert_eq!(written, b"one\0\xff\n-o||a b|--help|");
    assert!(printed.stderr.starts_with("own\n"), "{printed:?}");
}
