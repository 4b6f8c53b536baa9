//! Compiling the files in `programs/`. Calling rustc directly lets them share one build of scope.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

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
        static ON: LazyLock<PathBuf> = LazyLock::new(|| build_library("on"));
        static OFF: LazyLock<PathBuf> = LazyLock::new(|| build_library("off"));
        match self {
            Self::On => &ON,
            Self::Off => &OFF,
        }
    }
}

/// Unlike `RUSTFLAGS`, a wrapper leaves the dependencies as they are built already. Each gets
/// files of its own, so even one that adds nothing keeps us from other tests' builds.
fn build_library(wrapper: &str) -> PathBuf {
    let wrappers = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/annotate/wrappers");
    let mut build = cargo();
    build.env("RUSTC_WORKSPACE_WRAPPER", wrappers.join(wrapper));
    build.args(["build", "--package=scope-sdk", "--features=tracing", JSON]);
    rlib(&build.succeeds(), "scope")
}

/// Makes cargo print what it built.
pub const JSON: &str = "--message-format=json-render-diagnostics";

/// The file of the library `name`, from what cargo printed under [`JSON`].
pub fn rlib(built: &Printed, name: &str) -> PathBuf {
    let messages = built
        .stdout
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok());
    let files: Vec<_> = messages
        .filter(|message: &serde_json::Value| message["target"]["name"] == name)
        .flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default())
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .collect();
    // The metadata is named as the build's own file; the `.rlib` may be a copy that builds share.
    let find = |kind: &str| {
        files
            .iter()
            .find(|file| file.extension().is_some_and(|it| it == kind))
    };
    find("rmeta")
        .or_else(|| find("rlib"))
        .expect(name)
        .with_extension("rlib")
}

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/annotate/programs/{name}.rs"))
}

/// `rustc` or `clippy-driver`, with the library under the name `alias`.
pub fn compiler(tool: &str, profiling: Profiling, alias: &str) -> Command {
    compiler_with(tool, &[(alias, profiling.library().to_owned())])
}

/// `rustc` or `clippy-driver`, with these libraries and with warnings denied.
pub fn compiler_with(tool: &str, libraries: &[(&str, PathBuf)]) -> Command {
    let chosen = env::var_os("RUSTC").filter(|_| tool == "rustc");
    let mut compiler = command(chosen.unwrap_or(tool.into()));
    for (name, file) in libraries {
        compiler.arg(format!("--extern={name}={}", file.display()));
    }
    compiler.arg(format!(
        "-Ldependency={}",
        target_dir().join("debug/deps").display()
    ));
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
