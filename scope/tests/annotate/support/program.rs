//! Compiling the files in `programs/`. Calling rustc directly lets them share one build of scope.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use scope_tests::{JSON, Library, Printed, Run, Scratch, cargo, command};

use super::Trace;

#[derive(Clone, Copy)]
pub enum Profiling {
    On,
    /// With `--cfg scope_off`.
    Off,
}

impl Profiling {
    fn library(self) -> &'static Library {
        static ON: LazyLock<Library> = LazyLock::new(|| build_library("on"));
        static OFF: LazyLock<Library> = LazyLock::new(|| build_library("off"));
        match self {
            Self::On => &ON,
            Self::Off => &OFF,
        }
    }
}

/// Unlike `RUSTFLAGS`, a wrapper leaves the dependencies as they are built already. Each gets
/// files of its own, so even one that adds nothing keeps us from other tests' builds.
fn build_library(wrapper: &str) -> Library {
    let wrappers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/annotate/wrappers");
    let mut build = cargo();
    build.env("RUSTC_WORKSPACE_WRAPPER", wrappers.join(wrapper));
    build.args(["build", "--package=scope-sdk", "--features=tracing", JSON]);
    Library::of(&build.succeeds(), "scope")
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/annotate/programs/{name}.rs"))
}

/// `rustc` or `clippy-driver`, with the library under the name `alias`.
pub fn compiler(tool: &str, profiling: Profiling, alias: &str) -> Command {
    compiler_with(tool, &[(alias, profiling.library().clone())])
}

/// `rustc` or `clippy-driver`, with these libraries and with warnings denied.
pub fn compiler_with(tool: &str, libraries: &[(&str, Library)]) -> Command {
    let chosen = env::var_os("RUSTC").filter(|_| tool == "rustc");
    let mut compiler = command(chosen.unwrap_or(tool.into()));
    for (alias, library) in libraries {
        compiler.args(library.flags(alias));
    }
    compiler.arg("-Dwarnings");
    compiler
}

/// The optimised instructions of a library, without the hashes in their symbols.
pub fn instructions(text: &str, mut rustc: Command) -> Vec<String> {
    let scratch = Scratch::new();
    rustc.args([
        "--edition=2024",
        "--crate-type=lib",
        "--emit=asm",
        "-O",
        "-Ccodegen-units=1",
    ]);
    rustc
        .arg(scratch.write("lib.rs", text))
        .arg("--out-dir")
        .arg(scratch.path())
        .succeeds();
    let assembly = fs::read_to_string(scratch.join("lib.s")).unwrap();
    let is_instruction = |line: &&str| line.starts_with('\t') && !line.starts_with("\t.");
    assembly
        .lines()
        .filter(is_instruction)
        .map(str::to_owned)
        .collect()
}

/// A program less its lines that end in `//~`.
pub fn without_annotations(text: &str) -> String {
    Vec::from_iter(text.lines().filter(|line| !line.ends_with("//~"))).join("\n")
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
