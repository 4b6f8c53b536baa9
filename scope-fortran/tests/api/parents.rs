//! Parents across threads.

use scope_tests::{call_paths, inspect};

use crate::program::{Module, Program};

fn paths(program: &Program) -> Vec<String> {
    let paths = call_paths(&inspect(program.passes("").join(""))).into_iter();
    Vec::from_iter(paths.map(|(path, calls)| format!("{path} x{calls}")))
}

#[test]
fn a_c_thread_works_for_a_parent_until_it_releases_it() {
    let program = Program::c("parents-c", &["cc", "-std=c99"], "parents.c");
    assert_eq!(paths(&program), ["after x1", "solve x1", "solve > rows x1"]);
}

#[test]
fn fortrans_threads_work_for_a_parent_and_ignore_one_that_was_never_set() {
    let compiler = ["gfortran", "-fopenmp", "-std=f2008"];
    let program = Program::fortran("parents", Module::Bridged, &compiler, &["parents.F90"]);
    assert_eq!(paths(&program), ["solve x1", "solve > rows x3"]);
}
