//! A directory outside the checkout in which a test compiles and runs programs.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Run, command, fortran_library, root};

/// The GNU Fortran compiler.
pub const GFORTRAN: &str = "gfortran";
/// The compiler in Debian's `flang-19`. Only `scripts/test --full` installs it.
pub const FLANG: &str = "flang-new-19";
/// What a C program links after `libscope_fortran.a`.
pub const SYSTEM_LIBRARIES: [&str; 3] = ["-lpthread", "-ldl", "-lm"];

/// A temporary directory, removed when dropped.
pub struct Scratch(tempfile::TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    /// An empty directory.
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary directory"))
    }

    /// An empty directory in which a journal is mapped, as it is not on a container's overlay.
    pub fn mappable() -> Self {
        let usual = Self::new();
        let kind = usual
            .command("stat")
            .args(["--file-system", "--format=%T", "."])
            .succeeds();
        match kind.stdout.trim() {
            "ext2/ext3" | "xfs" | "tmpfs" => usual,
            _ => Self(tempfile::tempdir_in("/dev/shm").expect("a directory in shared memory")),
        }
    }

    /// The directory itself.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The path of `name` inside it.
    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path().join(name)
    }

    /// Writes a file, and the directories above it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.join(name);
        fs::create_dir_all(path.parent().expect("a file has a parent")).expect("a directory");
        fs::write(&path, content).expect("a writable file");
        path
    }

    /// A [`command`] that runs in the directory.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        command.current_dir(self.path());
        command
    }

    /// Builds a Fortran program with the module and the library, and returns its path.
    #[track_caller]
    pub fn fortran(&self, compiler: &str, source: impl AsRef<Path>, flags: &[&str]) -> PathBuf {
        let module = root().join("scope-fortran/fortran/scope_profiler.f90");
        self.link(self.command(compiler).arg(module), source.as_ref(), flags)
    }

    /// Builds a C or C++ program with `scope.h` and the library, and returns its path.
    #[track_caller]
    pub fn c(&self, compiler: &str, source: impl AsRef<Path>, flags: &[&str]) -> PathBuf {
        let mut compiler = self.command(compiler);
        self.link(
            compiler.args(["-Wall", "-Wextra", "-Werror"]),
            source.as_ref(),
            flags,
        )
    }

    #[track_caller]
    fn link(&self, compiler: &mut Command, source: &Path, flags: &[&str]) -> PathBuf {
        let program = self.join(source.file_stem().expect("a source file has a name"));
        compiler.arg("-I").arg(root().join("scope-fortran/include"));
        compiler
            .args(flags)
            .arg(source)
            .arg(fortran_library())
            .args(SYSTEM_LIBRARIES);
        compiler.arg("-o").arg(&program).succeeds();
        program
    }
}
