//! Compiling the files in `programs/`. Calling rustc directly lets them share one build of scope.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use scope_tests::{Printed, Run, Scratch, cargo, command, target_dir};

use super::Trace;

#[derive(Clone, Copy)]
pub enum Profiling {
    On,
    /// With `--cfg scope_off`.
    Off,
}

impl Profiling {
    fn library(self) -> &'static Path {
        static ON: LazyLock<PathBuf> = LazyLock::new(|| build_library("scope_on"));
        static OFF: LazyLock<PathBuf> = LazyLock::new(|| build_library("scope_off"));
        match self {
            Self::On => &ON,
            Self::Off => &OFF,
        }
    }
}

/// Unlike `RUSTFLAGS`, `cargo rustc` leaves the dependencies as they are built already. Each set
/// of flags gets files of its own, so even the idle `scope_on` keeps us from other tests' builds.
fn build_library(cfg: &str) -> PathBuf {
    let built = cargo()
        .args([
            "rustc",
            "--package=scope-sdk",
            "--lib",
            "--features=tracing",
        ])
        .args([
            "--message-format=json-render-diagnostics",
            "--",
            "--cfg",
            cfg,
        ])
        .succeeds();
    let messages = built
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok());
    let files = messages
        .filter(|message: &serde_json::Value| message["target"]["name"] == "scope")
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let metadata = files
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .find(|file| {
            file.extension()
                .is_some_and(|extension| extension == "rmeta")
        });
    metadata
        .expect("cargo names the library")
        .with_extension("rlib")
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/annotate/programs/{name}.rs"))
}

/// `rustc` or `clippy-driver`, with the library under the name `alias` and warnings denied.
pub fn compiler(tool: &str, profiling: Profiling, alias: &str) -> Command {
    let mut compiler = command(
        env::var_os("RUSTC")
            .filter(|_| tool == "rustc")
            .unwrap_or(tool.into()),
    );
    compiler.arg(format!(
        "--extern={alias}={}",
        profiling.library().display()
    ));
    compiler.arg(format!(
        "-Ldependency={}",
        target_dir().join("debug/deps").display()
    ));
    compiler.arg("-Dwarnings");
    compiler
}

/// One of `programs/`, built in a directory that it also runs in.
pub struct Program(Scratch);

impl Program {
    pub fn build(name: &str) -> Self {
        Self::build_with(name, Profiling::On, "2024")
    }

    pub fn build_with(name: &str, profiling: Profiling, edition: &str) -> Self {
        let scratch = Scratch::new();
        let mut rustc = compiler("rustc", profiling, "scope");
        rustc.args(["--edition", edition]).arg(source(name));
        rustc.arg("-o").arg(scratch.join("program")).succeeds();
        Self(scratch)
    }

    pub fn command(&self) -> Command {
        self.0.command(self.0.join("program"))
    }

    pub fn run(&self, arguments: &[&str]) -> Printed {
        self.command().args(arguments).succeeds()
    }

    pub fn trace(&self) -> Trace {
        Trace::read(&self.0)
    }
}
