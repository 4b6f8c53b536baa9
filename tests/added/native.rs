//! The new names of the C header and of the Fortran module, compiled and linked.

use scope_tests::{GFORTRAN, Run, Scratch};

use crate::support::program;

#[test]
fn the_c_header_keeps_its_parents_and_its_version() {
    let scratch = Scratch::new();
    let built = scratch.c("cc", program("header.c"), &["-std=c11", "-Wl,-S"]);
    scratch.command(built).succeeds();
}

#[test]
fn the_fortran_module_keeps_its_parents_and_its_macros() {
    let scratch = Scratch::new();
    let flags = ["-ffree-line-length-none", "-Wl,-S"];
    let built = scratch.fortran(GFORTRAN, program("module.F90"), &flags);
    scratch.command(built).succeeds();
}
