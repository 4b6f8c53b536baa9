//! Compiles the Fortran module, and tells the build scripts of dependents where to find it.

use std::env;

fn main() -> Result<(), env::VarError> {
    // docs.rs has no Fortran compiler, and links nothing.
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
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
