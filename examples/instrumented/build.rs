//! Compiles the Fortran library as it is, with a region for each of its procedures.

fn main() {
    scope_fortran_build::Build::new()
        .files(["src/poisson.f90", "src/vectors.f90"])
        .instrument(true)
        .compile("poisson");
}
