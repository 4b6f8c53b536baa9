//! Compiles the kernels with the same MPI that scope-mpi wraps.

fn main() {
    println!("cargo::rerun-if-env-changed=MPIFC");
    scope_fortran_build::Build::new()
        .compiler(std::env::var("MPIFC").unwrap_or_else(|_| "mpif90".into()))
        .file("src/kernels.f90")
        .compile("kernels");
}
