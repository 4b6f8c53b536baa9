//! Runs one of MPI's compiler wrappers.

use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Why something could not be built, in words for the summary.
pub type Result<T> = std::result::Result<T, String>;

/// A source in which each routine has whole lines of its own.
pub struct Parts {
    pub head: &'static str,
    pub each: Vec<String>,
    pub tail: &'static str,
}

pub struct Compiler {
    pub program: String,
    /// The user's, for all but the probes.
    flags: String,
    /// Where it runs, and so where Fortran modules go.
    directory: PathBuf,
}

impl Compiler {
    /// The program that `variable` names, or else `default`, with the flags in `variable_FLAGS`.
    pub fn from_env(variable: &str, default: &str, directory: &Path) -> Self {
        println!("cargo::rerun-if-env-changed={variable}");
        println!("cargo::rerun-if-env-changed={variable}_FLAGS");
        let named = env::var(variable).ok().filter(|name| !name.is_empty());
        let mut program = named.unwrap_or_else(|| default.to_owned());
        if let (true, Ok(absolute)) = (program.contains('/'), path::absolute(&program)) {
            program = absolute.display().to_string();
        }
        Self {
            program,
            flags: env::var(format!("{variable}_FLAGS")).unwrap_or_default(),
            directory: directory.to_owned(),
        }
    }

    /// Returns what it printed.
    pub fn run(&self, arguments: &[&str]) -> Result<String> {
        run(Command::new(&self.program)
            .args(arguments)
            .current_dir(&self.directory))
    }

    pub fn write(&self, file: &str, source: &str) -> Result<()> {
        fs::write(self.directory.join(file), source).map_err(|error| format!("{file}: {error}"))
    }

    /// Saves `source` as `file`, compiles it and returns the object's name.
    pub fn compile(&self, file: &str, source: &str) -> Result<String> {
        self.write(file, source)?;
        self.compile_file(file)
    }

    /// The same for code that never runs.
    pub fn compile_probe(&self, file: &str, source: &str) -> Result<String> {
        self.write(file, source)?;
        self.compile_with(vec!["-O0"], file)
    }

    pub fn compile_file(&self, file: &str) -> Result<String> {
        let optimized = env::var("OPT_LEVEL").is_ok_and(|level| level != "0");
        let mut flags = vec![if optimized { "-O2" } else { "-O0" }];
        flags.extend(self.flags.split_whitespace());
        self.compile_with(flags, file)
    }

    pub fn compile_with(&self, flags: Vec<&str>, file: &str) -> Result<String> {
        let object = format!("{file}.o");
        self.run(&[flags, vec!["-fPIC", "-c", file, "-o", &object]].concat())?;
        Ok(object)
    }

    /// The global symbols of `object` of one of `nm`'s kinds: `U` for undefined, `C` for common.
    pub fn symbols(&self, object: &str, kind: &str) -> Result<Vec<String>> {
        let listing = run(Command::new("nm")
            .arg("-gP")
            .arg(self.directory.join(object)))?;
        let apple = env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple");
        let names = listing.lines().filter_map(|line| {
            let mut words = line.split_whitespace();
            let name = words.next()?.strip_prefix(if apple { "_" } else { "" })?;
            (words.next()? == kind).then(|| name.to_owned())
        });
        Ok(names.collect())
    }
}

fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = (command.env("LC_ALL", "C").output())
        .map_err(|error| format!("cannot run {program}: {error}"))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// The identifiers in a source or in a tool's output.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The line of a compiler's output that best says what went wrong.
pub fn gist(output: &str) -> &str {
    let is_error = |line: &&str| line.to_lowercase().contains("error");
    let line = output.lines().find(is_error).or(output.lines().next());
    line.unwrap_or("the compiler failed without a message")
        .trim()
}
