//! Compiles the Fortran kernels.

fn main() {
    scope_fortran_build::Build::new()
        .file("src/kernels.F90")
        .openmp(true)
        .compile("kernels");
}
