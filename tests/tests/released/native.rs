//! The names of the C header and of both Fortran modules, compiled and linked.

use scope_tests::{GFORTRAN, Run, Scratch, root};

use crate::program;

const ON_AND_OFF: [&str; 2] = ["-USCOPE_OFF", "-DSCOPE_OFF"];

#[test]
fn the_c_header_keeps_its_functions_constants_and_macros() {
    for switch in ON_AND_OFF {
        let scratch = Scratch::new();
        let built = scratch.c("cc", program("header.c"), &["-std=c11", switch]);
        scratch.command(built).succeeds();
    }
}

#[test]
fn the_header_keeps_its_guard_for_cpp() {
    let scratch = Scratch::new();
    let built = scratch.c("c++", program("guard.cpp"), &["-std=c++11"]);
    scratch.command(built).succeeds();
}

#[test]
fn the_fortran_module_keeps_its_names_keywords_and_macros() {
    for switch in ON_AND_OFF {
        let scratch = Scratch::new();
        let flags = ["-ffree-line-length-none", "-DBRIDGE", switch];
        let built = scratch.fortran(GFORTRAN, program("module.F90"), &flags);
        scratch.command(built).succeeds();
    }
}

#[test]
fn the_standalone_module_keeps_its_names_and_keywords() {
    let scratch = Scratch::new();
    let mut compiler = scratch.command(GFORTRAN);
    compiler.arg(root().join("scope-fortran/standalone/scope_profiler.f90"));
    compiler.arg(program("module.F90")).succeeds();
    scratch.command(scratch.join("a.out")).succeeds();
}
