//! Collects what `scripts/build-mpi` needs beside the library.

use std::path::Path;
use std::{env, fs, io};

use crate::compiler::{Compiler, Result};

pub fn prepare(directory: &Path, summary: &str, cc: &Compiler, objects: &[String]) -> Result<()> {
    fs::create_dir_all(directory).map_err(at(directory))?;
    let write = |name, text: &str| fs::write(directory.join(name), text).map_err(at(directory));
    write("scope-mpi.txt", summary)?;
    if let Some(modules) = env::var_os("DEP_SCOPE_FORTRAN_MODULES") {
        copy_files(modules.as_ref(), directory, |name| name.ends_with(".mod"))?;
    }
    if let Some(headers) = env::var_os("DEP_SCOPE_FORTRAN_INCLUDE") {
        copy_files(headers.as_ref(), directory, |_| true)?;
    }

    // MPI_IN_PLACE and its kin live in common blocks, which must stay shared with the program.
    let mut common = Vec::new();
    for object in objects.iter().filter(|object| object.contains(".f90")) {
        common.extend(cc.symbols(object, "C")?);
    }
    common.sort();
    common.dedup();
    let common: String = common.iter().map(|name| format!(" {name};")).collect();
    let ours =
        "MPI_*; mpi_*; scope_*; *scope_profiler*; __libc_start_main; GOMP_*; ompt_start_tool;";
    write(
        "exports.map",
        &format!("{{ global: {ours}{common} local: *; }};\n"),
    )
}

pub fn copy_files(from: &Path, to: &Path, wanted: fn(&str) -> bool) -> Result<()> {
    fs::create_dir_all(to).map_err(at(to))?;
    for entry in fs::read_dir(from).map_err(at(from))?.flatten() {
        if entry.path().is_file() && wanted(&entry.file_name().to_string_lossy()) {
            fs::copy(entry.path(), to.join(entry.file_name())).map_err(at(to))?;
        }
    }
    Ok(())
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> String {
    move |error| format!("{}: {error}", path.display())
}
