//! The checkout, and what is built from it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::emulation::{is_emulated, triple};
use crate::{Run, command};

/// The root of the checkout.
pub fn root() -> &'static Path {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package
        .parent()
        .expect("the package is inside the checkout")
}

/// Cargo's target directory.
pub fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Cargo, at the root of the checkout.
pub fn cargo() -> Command {
    let mut cargo = command(env!("CARGO"));
    // Cargo describes the package under test in these. Build scripts that watch them would rerun.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(root());
    cargo
}

/// The `scope-import` binary: the one that `SCOPE_TEST_IMPORT` names, else a fresh debug build.
///
/// `scripts/test` names the one it has just built. Building the package alone would compile its
/// dependencies a second time, with other features.
pub fn scope_import() -> Command {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let named = env::var_os("SCOPE_TEST_IMPORT");
        named.map_or_else(|| build("scope-import", "scope-import"), PathBuf::from)
    });
    command(&*BINARY)
}

/// A fresh debug build of `libscope_fortran.a`, with default features.
pub fn fortran_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> =
        LazyLock::new(|| build("scope-fortran", "libscope_fortran.a"));
    &LIBRARY
}

/// A fresh debug build of `libscope_preload.so`.
pub fn preload_library() -> &'static Path {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let built = build("scope-preload", "libscope_preload.so");
        // A copy, because a test that runs Cargo may replace the original.
        let copy = target_dir().join("tmp/preload/libscope_preload.so");
        command("install")
            .arg("-CD")
            .args([&built, &copy])
            .succeeds();
        copy
    });
    &LIBRARY
}

/// The first words of a `scope run`, which finds [`preload_library`] and no MPI wrappers.
pub fn scope_run() -> [OsString; 4] {
    let directory = preload_library().parent().expect("a file has a parent");
    let command = scope_import().get_program().to_owned();
    [
        command,
        "run".into(),
        "--library-dir".into(),
        directory.into(),
    ]
}

/// The flags that `Build::instrument` gives GCC here.
pub fn instrument_flags() -> Vec<&'static str> {
    match cfg!(target_arch = "x86_64") {
        true => Vec::from_iter(include_str!("../../packaging/gcc-x86-64.flags").lines()),
        false => vec!["-g", "-finstrument-functions"],
    }
}

fn build(package: &str, file: &str) -> PathBuf {
    cargo().args(["build", "--package", package]).succeeds();
    let system = if is_emulated() {
        triple()
    } else {
        String::new()
    };
    target_dir().join(system).join("debug").join(file)
}

/// Python with the packages in `scripts/requirements.txt`, and their commands on its `PATH`.
///
/// `SCOPE_TEST_VENV` names the virtual environment. The default is `target/venv`, which
/// `scripts/test` creates.
#[track_caller]
pub fn python() -> Command {
    let venv = env::var_os("SCOPE_TEST_VENV");
    let bin = venv
        .map_or_else(|| target_dir().join("venv"), PathBuf::from)
        .join("bin");
    assert!(
        bin.join("python").exists(),
        "{} has no Python: run scripts/test, or set SCOPE_TEST_VENV",
        bin.display()
    );
    let mut python = command(bin.join("python"));
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([bin].into_iter().chain(env::split_paths(&inherited)));
    python.env("PATH", path.expect("the directory can stand in PATH"));
    python.env("PYTHONDONTWRITEBYTECODE", "1");
    python
}
