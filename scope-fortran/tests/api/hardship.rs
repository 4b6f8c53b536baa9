//! Both of our modules, called with no memory left, from a signal handler or with odd names.

use std::sync::LazyLock;

use scope_tests::{GFORTRAN, Scratch};

use crate::program::{Module, Program};

const SOURCES: [&str; 2] = ["conformance/support.f90", "hardship.F90"];

static PROGRAMS: LazyLock<[Program; 2]> = LazyLock::new(|| {
    [
        ("hardship", Module::Bridged, "-DBRIDGED"),
        ("hardship-standalone", Module::Standalone, "-O2"),
    ]
    .map(|(label, module, flag)| Program::fortran(label, module, &[GFORTRAN, flag], &SOURCES))
});

#[test]
fn a_first_call_with_the_heap_used_up_is_refused() {
    for program in &*PROGRAMS {
        program.run("first call with no heap");
    }
}

#[test]
fn a_message_keeps_the_control_characters_of_a_name_off_the_terminal() {
    for program in &*PROGRAMS {
        program.passes("control characters");
    }
}

#[test]
fn an_exit_with_the_heap_used_up_keeps_its_status() {
    for program in &*PROGRAMS {
        let directory = Scratch::new();
        let output = program.case(&directory, "exit with no heap").output();
        assert_eq!(output.unwrap().status.code(), Some(5));
    }
}

#[test]
fn with_the_heap_used_up_calls_are_refused_and_the_session_stays() {
    for program in &*PROGRAMS {
        program.passes("no heap");
    }
}

#[test]
fn a_signal_in_the_middle_of_a_flush_waits_for_it_and_its_handler_can_finalize() {
    for program in &*PROGRAMS {
        assert_eq!(program.run("signal").1.stderr, "");
    }
}
