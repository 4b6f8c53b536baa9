//! The macros of `scope_profiler.inc` and `scope.h`.

use std::fs;

use scope_tests::{FLANG, GFORTRAN, Run, Scratch};

use crate::program::{Module, Program, source, test_source};
use crate::saved::Saved;

const LONG_LINES: &str = "-ffree-line-length-none";

fn assert_counts_and_locations(program: &Program, file: &str) {
    let saved = Saved::read(&program.passes(""));
    let calls = ["solve", "guarded", "odd", "even"].map(|name| saved.calls(name));
    assert_eq!(calls, [4, 3, 2, 1]);

    let text = fs::read_to_string(test_source(file)).unwrap();
    let line = |comment: &str| {
        let marked = |line: &str| line.trim_end_matches(" */").ends_with(comment);
        let is_macro = |line: &str| line.contains("SCOPE_");
        1 + text
            .lines()
            .position(|line| is_macro(line) && marked(line))
            .unwrap()
    };
    let span = |which: &str| {
        let [begin, end] = ["begin", "end"].map(|side| line(&format!("{which} {side}")));
        format!("{file}:{begin}-{end}")
    };
    assert_eq!(saved.locations("solve"), [span("first"), span("second")]);
    assert_eq!(
        saved.locations("guarded"),
        [format!("{file}:{}", line("guard"))]
    );
}

#[test]
fn fortran_macros_note_both_ends_of_each_place() {
    let compiler = [
        GFORTRAN,
        "-std=f2008",
        "-Wall",
        "-Wextra",
        "-Werror",
        LONG_LINES,
    ];
    let program = Program::fortran("macros", Module::Bridged, &compiler, &["macros.F90"]);
    assert_counts_and_locations(&program, "macros.F90");
}

#[test]
#[ignore = "needs flang-19; run by scripts/test --full"]
fn fortran_macros_work_with_flang() {
    let program = Program::fortran("macros-flang", Module::Bridged, &[FLANG], &["macros.F90"]);
    assert_counts_and_locations(&program, "macros.F90");
}

#[test]
fn fortran_macros_work_in_fixed_form_beside_calls_in_upper_case() {
    let compiler = [GFORTRAN, "-ffixed-line-length-none"];
    let saved = Saved::read(
        &Program::fortran("fixed", Module::Bridged, &compiler, &["fixed.F"]).passes(""),
    );
    assert!(saved.nests(&["OUTER", "INNER"]));
    assert_eq!(saved.locations("OUTER"), ["fixed.F:5-8"]);
}

#[test]
fn c_macros_note_both_ends_of_each_place() {
    let program = Program::c("macros-c", &["cc", "-std=c99"], "macros.c");
    assert_counts_and_locations(&program, "macros.c");
}

#[test]
fn cpp_macros_note_both_ends_of_each_place() {
    // This driver compiles a `.c` file as C++.
    let program = Program::c("macros-cpp", &["g++", "-std=c++11"], "macros.c");
    assert_counts_and_locations(&program, "macros.c");
}

#[test]
fn scope_off_leaves_no_call_and_no_warning() {
    let directory = Scratch::new();
    let mut module = directory.command(GFORTRAN);
    module
        .arg("-fsyntax-only")
        .arg(source("fortran/scope_profiler.f90"))
        .succeeds();

    let builds: [(&[&str], _); 3] = [
        (&[GFORTRAN, LONG_LINES], "macros.F90"),
        (&["cc"], "macros.c"),
        (&["g++"], "macros.c"),
    ];
    for (compiler, file) in builds {
        let records = |define: &str| {
            let mut compile = directory.command(compiler[0]);
            compile
                .args(&compiler[1..])
                .arg("-I")
                .arg(source("include"));
            compile.args([
                define, "-I.", "-O1", "-Wall", "-Wextra", "-Werror", "-S", "-o-",
            ]);
            let assembly = compile.arg(test_source(file)).succeeds().stdout;
            ["begin_at", "end_at", "scope_leave", "guard_begin"]
                .iter()
                .any(|s| assembly.contains(s))
        };
        assert!(records("-USCOPE_OFF"), "{compiler:?}");
        assert!(!records("-DSCOPE_OFF"), "{compiler:?}");
    }
}
