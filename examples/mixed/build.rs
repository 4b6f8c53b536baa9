//! Compiles the Fortran, and then the C that it calls: GNU ld wants callers first.

fn main() {
    scope_fortran_build::Build::new()
        .file("src/integrate.F90")
        .compile("integrate");

    let scope_h = std::env::var_os("DEP_SCOPE_FORTRAN_INCLUDE").expect("set by scope-fortran");
    println!("cargo::rerun-if-changed=src/integrand.c");
    cc::Build::new()
        .file("src/integrand.c")
        .include(scope_h)
        .compile("integrand");
}
