//! Compiles Fortran kernels from a `build.rs` and links them, with their runtime, into the crate.
//!
//! ```no_run
//! scope_fortran_build::Build::new()
//!     .files(["src/kernels.f90", "src/grid.F90"])
//!     .openmp(true)
//!     .compile("kernels");
//! ```
//!
//! In a package that depends on `scope-fortran`, the sources can `use scope_profiler`.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `FC` | The compiler. Default: `gfortran`, else `flang`. |
//! | `FFLAGS` | More flags, quoted as in a shell. They come last, so they win. |
//!
//! Either may end in the target, as in `FC_aarch64_unknown_linux_gnu`.

mod compiler;
mod error;
mod instrument;
mod job;
mod options;
mod order;
mod paths;
mod runtime;
mod scan;
mod stack;
mod statements;

use std::path::Path;

pub use error::Error;
use options::Options;

/// A static library to be compiled from Fortran sources.
///
/// Relative paths start at the package's root. Optimisation and debug information follow Cargo's
/// profile. Module files are written to `OUT_DIR`.
///
/// ```no_run
/// scope_fortran_build::Build::new()
///     .file("src/solver.F90")
///     .define("NDIM", "3")
///     .instrument(true)
///     .compile("solver");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    options: Options,
}

impl Build {
    /// A library with no sources yet.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source file. Order does not matter: modules are compiled before their users.
    ///
    /// `.f`, `.for` and `.ftn` are fixed form. An upper-case extension turns the preprocessor on.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files([path])
    }

    /// Adds several source files, as [`file`](Self::file) does.
    pub fn files(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        self.options.files.extend(paths);
        self
    }

    /// Adds a directory to search for included files and for modules compiled elsewhere.
    pub fn include(&mut self, directory: impl AsRef<Path>) -> &mut Self {
        self.options.includes.push(directory.as_ref().to_owned());
        self
    }

    /// Defines a macro, with a value or with `None`, for the sources that are preprocessed.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        match value.into() {
            Some(value) => self.flag(format!("-D{name}={value}")),
            None => self.flag(format!("-D{name}")),
        }
    }

    /// Passes one more argument to the compiler.
    pub fn flag(&mut self, flag: impl Into<String>) -> &mut Self {
        self.options.flags.push(flag.into());
        self
    }

    /// Runs the preprocessor on every source, whatever its extension.
    pub fn preprocess(&mut self, preprocess: bool) -> &mut Self {
        self.options.preprocess = preprocess;
        self
    }

    /// Turns OpenMP on and links its runtime.
    pub fn openmp(&mut self, openmp: bool) -> &mut Self {
        self.options.openmp = openmp;
        self
    }

    /// Makes a region of every procedure, with no change to the sources.
    ///
    /// The package must depend on `scope-fortran`, and name it once: `use scope_fortran as _;`.
    /// This adds debug information, for the files and lines. With a compiler that cannot
    /// instrument, such as flang 19, the build warns and goes on without.
    pub fn instrument(&mut self, instrument: bool) -> &mut Self {
        self.options.instrument = instrument;
        self
    }

    /// Uses this compiler instead of `FC`, and links the libraries that it would link.
    ///
    /// This is for wrappers such as `mpif90`. It must wrap the compiler that `FC` names, which
    /// built `scope_profiler`: compilers cannot read each other's modules.
    pub fn compiler(&mut self, program: impl AsRef<Path>) -> &mut Self {
        self.options.compiler = Some(program.as_ref().to_owned());
        self
    }

    /// Compiles the sources into the static library `name` and tells Cargo to link it.
    ///
    /// On failure, this prints the cause and ends the build script.
    pub fn compile(&self, name: &str) {
        if let Err(error) = self.try_compile(name) {
            eprintln!("error: {error}");
            std::process::exit(1);
        }
    }

    /// Like [`compile`](Self::compile), for a build script that can do without the library.
    ///
    /// # Errors
    ///
    /// When there is no compiler, a source is missing or wrong, or modules depend on each other.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        Ok(job::run(&self.options, name)?)
    }
}
