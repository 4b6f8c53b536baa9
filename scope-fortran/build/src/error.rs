//! Why a build failed.

use std::io;
use std::path::{Path, PathBuf};

/// Why a library could not be built. Its text says what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] Cause);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0} is not set: scope_fortran_build runs inside a build.rs")]
    NotABuildScript(&'static str),
    #[error("no Fortran source was given: call `file` or `files` before `compile`")]
    NoSources,
    #[error(
        "no Fortran compiler was found (tried {0}). Install one, or name yours in FC:\n  \
         Debian, Ubuntu:  sudo apt-get install gfortran\n  \
         Fedora, RHEL:    sudo dnf install gcc-gfortran\n  \
         macOS:           brew install gcc"
    )]
    NoCompiler(String),
    #[error("{0} has an unclosed quote")]
    Quoting(&'static str),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{command} failed:\n{output}")]
    Compiler { command: String, output: String },
    #[error("module `{name}` is defined in both {} and {}", first.display(), second.display())]
    DefinedTwice {
        name: String,
        first: PathBuf,
        second: PathBuf,
    },
    #[error("these sources need each other's modules, so none can be compiled first: {0}")]
    Cycle(String),
    #[error(
        "{} uses `scope_profiler`: add scope-fortran to this package's [dependencies]",
        .0.display()
    )]
    NoProfiler(PathBuf),
    #[error(
        "instrumented code calls the profiler: add scope-fortran to this package's \
         [dependencies], and `use scope_fortran as _;` to its source"
    )]
    NoHooks,
    #[error("cannot archive the compiled sources: {0}")]
    Archive(#[from] cc::Error),
}

/// For `map_err`: names the file that an operation failed on.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Cause {
    let path = path.to_owned();
    |source| Cause::Io { path, source }
}
