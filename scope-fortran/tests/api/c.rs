//! `scope.h`, from C and C++.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use scope_tests::{Run, Scratch, command, fortran_library};

use crate::program::{Program, cases, source};
use crate::saved::Saved;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::c("c", &["cc", "-std=c99"], "api.c"));

cases! { PROGRAM, cfg(test):
    the_try_forms_are_silent_and_keep_the_message
    the_last_error_outlasts_calls_that_succeed
    null_pointers_crash_nothing
    annotations_leave_errno_alone
    a_forked_child_can_start_a_session_whatever_the_other_threads_held
}

#[test]
fn a_c_program_records_without_a_fortran_runtime() {
    let saved = Saved::read(&PROGRAM.passes("whole session"));
    assert_eq!([saved.calls("a"), saved.calls("b")], [1, 1]);
    assert!(saved.nests(&["a", "b"]));
    assert_eq!(saved.locations("a"), ["a.c:3"]);
}

#[test]
fn the_plain_forms_explain_a_failure_on_stderr() {
    let stderr = PROGRAM.run("plain errors").1.stderr;
    let lines: Vec<_> = stderr.lines().collect();
    assert!(
        matches!(lines[..], [a, b] if a.contains("\"a\"") && b.contains("\"b\"")),
        "{stderr}"
    );
}

#[test]
fn calls_of_threads_that_end_are_kept_even_from_their_destructors() {
    assert_eq!(
        Saved::read(&PROGRAM.passes("threads that end")).calls("work"),
        100
    );
}

#[test]
fn an_exit_handler_can_end_a_call_of_main_and_finalize() {
    let saved = Saved::read(&PROGRAM.passes("exit handler"));
    assert_eq!([saved.calls("a"), saved.calls("at exit")], [1, 1]);
}

#[test]
fn a_cpp_guard_ends_its_call_once_however_it_is_left() {
    let program = Program::c("cpp", &["g++", "-std=c++11"], "guard.cpp");
    assert_eq!(Saved::read(&program.passes("")).calls("moved"), 1);
}

#[test]
fn the_header_has_the_version_of_the_crate() {
    let (major, minor, patch) = (
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
    );
    let text = format!(
        "#include <scope.h>
        #if SCOPE_VERSION_AT_LEAST({major}, {minor}, {patch}) \
            && SCOPE_VERSION_AT_LEAST({major} - 1, 99, 99) \
            && SCOPE_VERSION_AT_LEAST({major}, {minor} - 1, 99) \
            && !SCOPE_VERSION_AT_LEAST({major}, {minor}, {patch} + 1) \
            && !SCOPE_VERSION_AT_LEAST({major}, {minor} + 1, 0) \
            && !SCOPE_VERSION_AT_LEAST({major} + 1, 0, 0)
        SCOPE_VERSION SCOPE_VERSION_MAJOR SCOPE_VERSION_MINOR SCOPE_VERSION_PATCH
        #endif\n"
    );
    let directory = Scratch::new();
    let mut cc = directory.command("cc");
    cc.args(["-E", "-P", "-I"]).arg(source("include"));
    let expanded = cc.arg(directory.write("version.c", text)).succeeds().stdout;
    let expected = format!("{:?} {major} {minor} {patch}", env!("CARGO_PKG_VERSION"));
    assert_eq!(expanded.lines().last().map(str::trim), Some(&*expected));
}

#[test]
fn the_header_declares_exactly_what_the_library_exports() {
    let symbols = command("nm")
        .arg("-g")
        .arg(fortran_library())
        .succeeds()
        .stdout;
    let exported = symbols
        .lines()
        .filter_map(|line| line.split_once(" T scope_"));
    // Compilers, OpenMP's runtimes and the Fortran module call these. A C program's text never does.
    let hooks = [
        "enter_hook",
        "function_enter",
        "function_exit",
        "here",
        "begin_here",
    ];
    let is_for_c = |name: &&str| !hooks.contains(name) && !name.starts_with("door_");
    let exported: BTreeSet<_> = exported.map(|(_, name)| name).filter(is_for_c).collect();

    let header = fs::read_to_string(source("include/scope.h")).unwrap();
    let is_declaration =
        |line: &&str| line.starts_with(char::is_lowercase) && !line.starts_with("static");
    let heads = header
        .lines()
        .filter(is_declaration)
        .filter_map(|line| line.split_once('('));
    let declared = heads.filter_map(|(head, _)| head.rsplit_once("scope_"));
    assert_eq!(
        declared.map(|(_, name)| name).collect::<BTreeSet<_>>(),
        exported
    );
}
