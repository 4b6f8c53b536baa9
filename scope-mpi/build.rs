//! Builds the wrappers for the MPI behind `MPICC` and `MPIFC`, and links them and that MPI.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use scope_mpi_build::{VARIABLES, Wrappers, routine_names};

type Result = std::result::Result<(), Box<dyn Error>>;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=build.rs");
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    fs::write(out.join("names.rs"), format!("{:?}", routine_names()))?;
    // docs.rs has no MPI, and links nothing.
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os("CARGO_FEATURE__BARE").is_some() || env::var_os("DOCS_RS").is_some() {
        return Ok(fs::write(out.join("scope-mpi.txt"), "no wrappers\n")?);
    }
    for variable in VARIABLES {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    let wrappers = Wrappers::build(&out.join("wrappers"), env::var("OPT_LEVEL")? != "0")?;
    let summary = wrappers.summary();
    for line in summary.lines().filter(|line| line.contains("not enabled")) {
        println!("cargo::warning={line}");
    }
    fs::write(out.join("scope-mpi.txt"), summary)?;
    link(&wrappers)
}

/// Links the wrappers, and after them MPI.
fn link(wrappers: &Wrappers) -> Result {
    // All of it, or a wrapper would be lost whenever its caller comes later on the link line.
    (cc::Build::new().objects(wrappers.objects()))
        .link_lib_modifier("+whole-archive")
        .try_compile("scope_mpi_wrappers")?;

    if let Some(fc) = wrappers.fortran_compiler() {
        // Building anything with a compiler wrapper links its libraries and its runtime.
        fc.write("libraries.f90", "module scope_mpi_libraries\nend module\n")?;
        return Ok((scope_fortran_build::Build::new().compiler(&fc.program))
            .file(fc.path("libraries.f90"))
            .try_compile("scope_mpi_libraries")?);
    }
    // A compiler that has MPI built in, as Cray's does, has no `-show` and needs no flags.
    let shown = wrappers.c_compiler().probe(&["-show"]).unwrap_or_default();
    for flag in shown.split_whitespace() {
        if let Some(directory) = flag.strip_prefix("-L") {
            // Intel MPI quotes them.
            println!(
                "cargo::rustc-link-search=native={}",
                directory.trim_matches('"')
            );
        } else if let Some(library) = flag.strip_prefix("-l") {
            println!("cargo::rustc-link-lib={library}");
        }
    }
    Ok(())
}
