//! Building the programs in `tests/programs`, and running them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use scope_tests::{Printed, Run, SYSTEM_LIBRARIES, Scratch, command, fortran_library, python};

/// The path of a file of this package.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The path of a test program's source.
pub fn test_source(name: &str) -> PathBuf {
    source("tests/programs").join(name)
}

/// An implementation of `module scope_profiler`.
#[derive(Clone, Copy, PartialEq)]
pub enum Module {
    Bridged,
    Standalone,
    /// scope-profiler's own, which keeps the conformance suite honest.
    Upstream,
}

impl Module {
    fn source(self) -> PathBuf {
        const FIND: &str =
            "import scope_profiler.native_trace as n; print(n.fortran_source_path())";
        match self {
            Self::Bridged => source("fortran/scope_profiler.f90"),
            Self::Standalone => source("standalone/scope_profiler.f90"),
            Self::Upstream => python().args(["-c", FIND]).succeeds().stdout.trim().into(),
        }
    }
}

/// A program that keeps its own debug information gets a library without any.
fn library(compiler: &[&str]) -> &'static Path {
    static STRIPPED: LazyLock<PathBuf> = LazyLock::new(|| {
        let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("libscope_stripped.a");
        let mut strip = command("objcopy");
        strip
            .arg("--strip-debug")
            .args([fortran_library(), &copy])
            .succeeds();
        copy
    });
    match compiler.contains(&"-g") {
        true => &STRIPPED,
        false => fortran_library(),
    }
}

/// An executable that runs the case its argument names.
pub struct Program(PathBuf);

impl Program {
    /// Builds Fortran `sources` with a module. `label` names the build's directory.
    pub fn fortran(label: &str, module: Module, compiler: &[&str], sources: &[&str]) -> Self {
        Self::build(label, compiler, |compile| {
            compile.arg(module.source());
            compile.args(sources.iter().map(|name| test_source(name)));
            if module == Module::Bridged {
                compile.arg(library(compiler)).args(SYSTEM_LIBRARIES);
            }
        })
    }

    /// Builds a C or C++ source, and allows no warning.
    pub fn c(label: &str, compiler: &[&str], name: &str) -> Self {
        Self::build(label, compiler, |compile| {
            compile.args(["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]);
            compile.arg(test_source(name));
            compile.arg(library(compiler)).args(SYSTEM_LIBRARIES);
        })
    }

    fn build(label: &str, compiler: &[&str], inputs: impl FnOnce(&mut Command)) -> Self {
        // Tests share a program through a static, which would never remove a temporary directory.
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fortran-{label}"));
        fs::create_dir_all(&directory).unwrap();
        let mut compile = command(compiler[0]);
        compile.current_dir(&directory).args(&compiler[1..]);
        compile.arg("-I").arg(source("include"));
        inputs(&mut compile);
        // Copying the library's debug information is most of the time that linking takes.
        compile.args((!compiler.contains(&"-g")).then_some("-Wl,-S"));
        compile.args(["-o", "program"]).succeeds();
        Self(directory.join("program"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The command that runs `case` in `directory`.
    pub fn case(&self, directory: &Scratch, case: &str) -> Command {
        let mut command = directory.command(self.path());
        command.arg(case);
        command
    }

    /// Runs `case` in a new directory, and expects success.
    #[track_caller]
    pub fn run(&self, case: &str) -> (Scratch, Printed) {
        let directory = Scratch::new();
        let printed = self.case(&directory, case).succeeds();
        (directory, printed)
    }

    /// Runs `case`, which checks itself, and expects nothing on stderr either.
    #[track_caller]
    pub fn passes(&self, case: &str) -> Scratch {
        let (directory, printed) = self.run(case);
        assert_eq!(printed.stderr, "");
        directory
    }
}

/// One test for each case that checks itself, named after it.
macro_rules! cases {
    ($program:ident, $attribute:meta: $($case:ident)*) => {$(
        #[test]
        #[$attribute]
        fn $case() {
            $program.passes(stringify!($case));
        }
    )*};
}
pub(crate) use cases;
