//! Compiles the Fortran module, and tells the build scripts of dependents where to find it.

use std::env;

fn main() -> Result<(), env::VarError> {
    scope_fortran_build::Build::new()
        .file("fortran/scope_profiler.f90")
        .compile("scope_profiler");
    println!("cargo::metadata=modules={}", env::var("OUT_DIR")?);
    println!(
        "cargo::metadata=include={}/include",
        env::var("CARGO_MANIFEST_DIR")?
    );
    Ok(())
}
