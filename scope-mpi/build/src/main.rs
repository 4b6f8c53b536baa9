//! `scope-build-mpi`: builds `libscope_mpi.so` from an installation of scope, with no Rust.

use std::path::{self, Path, PathBuf};
use std::process::{self, ExitCode};
use std::{env, fs, iter};

use scope_mpi_build::{Ingredients, Result, Wrappers};

const USAGE: &str = "usage: scope-build-mpi [DIR]

Builds DIR/libscope_mpi.so, with the Fortran module and the headers that go with it, and prints
which MPI bindings it covers. Without DIR, it goes into this installation, where `scope run` finds
it, beside any builds for other MPIs.

  MPICC          MPI's C compiler (default: mpicc)
  MPIFC          MPI's Fortran compiler (default: mpif90), or `none`
  MPICC_FLAGS, MPIFC_FLAGS
                 more flags for them
  MPIFC_WITHOUT  bindings to leave out, of mpif.h, mpi and mpi_f08

Outside an installation, these name its parts:
  --recorder FILE  --module FILE  --headers DIR  --link FLAG";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{}", error.trim_end());
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let command = env::current_exe().map_err(|error| error.to_string())?;
    let prefix = command.ancestors().nth(2).unwrap_or(&command);
    let mut ingredients = Ingredients {
        recorder: prefix.join("lib/libscope_mpi_recorder.a"),
        module: prefix.join("share/scope/scope_profiler.f90"),
        headers: prefix.join("include"),
        link_flags: Vec::new(),
    };
    let (mut directory, mut arguments) = (None, env::args_os().skip(1));
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(USAGE);
        match &*argument.to_string_lossy() {
            "-h" | "--help" => {
                println!("{USAGE}");
                return Ok(());
            }
            "--recorder" => ingredients.recorder = value()?.into(),
            "--module" => ingredients.module = value()?.into(),
            "--headers" => ingredients.headers = value()?.into(),
            "--link" => ingredients.link_flags.push(value()?.display().to_string()),
            other if other.starts_with('-') || directory.is_some() => return Err(USAGE.into()),
            _ => directory = Some(PathBuf::from(&argument)),
        }
    }
    if !ingredients.recorder.is_file() {
        return Err(format!(
            "{} is missing; it comes with scope's package, and with `scripts/install`",
            ingredients.recorder.display()
        ));
    }

    let lib = prefix.join("lib");
    let work = Work::within(directory.as_ref().unwrap_or(&lib))?;
    let wrappers = Wrappers::build(&work.0, true)?;
    let directory = directory.unwrap_or_else(|| folder_for(&wrappers.mpi(), &lib));
    wrappers.install(&ingredients, &directory)?;
    print!("{}", wrappers.summary());
    println!("built {}", directory.join("libscope_mpi.so").display());
    Ok(())
}

/// The folder that has a build for this MPI already, or else the first free one.
fn folder_for(mpi: &str, lib: &Path) -> PathBuf {
    let numbered = (2..).map(|number| format!("scope-mpi-{number}"));
    let names = iter::once("scope-mpi".to_owned()).chain(numbered);
    let is_ours = |folder: &PathBuf| {
        let summary = fs::read_to_string(folder.join("scope-mpi.txt"));
        summary
            .ok()
            .is_none_or(|it| it.lines().any(|line| line.ends_with(mpi)))
    };
    names
        .map(|name| lib.join(name))
        .find(is_ours)
        .unwrap_or_default()
}

/// A directory to build in, which goes when it is dropped. It is where the result will be, so that
/// a place that cannot be written is refused at once.
struct Work(PathBuf);

impl Work {
    fn within(directory: &Path) -> Result<Self> {
        let work = directory.join(format!(".scope-build-mpi-{}", process::id()));
        let made = fs::create_dir_all(&work).and_then(|()| path::absolute(&work));
        made.map(Self).map_err(|error| {
            format!(
                "cannot write to {}: {error}\nName another DIR, and give it to `scope run --library-dir`.",
                directory.display()
            )
        })
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
