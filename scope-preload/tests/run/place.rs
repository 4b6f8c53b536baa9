//! A directory to compile and profile programs in.

use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::process::Command;

use scope_tests::{Run, Scratch, inspect, root, scope_run};
use serde_json::Value;

pub struct Place(Scratch);

impl Deref for Place {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

pub fn source(name: &str) -> PathBuf {
    root().join("scope-preload/tests/programs").join(name)
}

impl Place {
    pub fn new() -> Self {
        Self(Scratch::new())
    }

    /// One that has `./NAME`, built from `NAME.c` with no scope in it.
    pub fn with(name: &str) -> Self {
        let place = Self::new();
        place.compile("cc", &format!("{name}.c"), &["-o", name]);
        place
    }

    pub fn compile(&self, compiler: &str, name: &str, flags: &[&str]) {
        let mut compiler = self.command(compiler);
        compiler.arg("-g").arg(source(name)).args(flags).succeeds();
    }

    /// `scope run -- WORDS`.
    pub fn run(&self, words: &[&str]) -> Command {
        let line = scope_run();
        let mut run = self.command(&line[0]);
        run.args(&line[1..]).arg("--").args(words);
        run
    }

    /// What `inspect --json` says of the run.
    pub fn recorded(&self) -> Value {
        inspect(self.join("scope-traces"))
    }

    /// The names in a directory, less the copies of binaries.
    pub fn list(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.join(directory)).unwrap();
        let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut names = Vec::from_iter(names.filter(|name| name != "scope-binaries"));
        names.sort();
        names
    }
}

pub const ONE_TRACE: [&str; 2] = ["scope-run_rank00000.spt", "scope-run_rank00000.spx"];

/// The function with the most samples of its own.
#[track_caller]
pub fn hottest(inspected: &Value) -> &str {
    let functions = inspected["samples"]["functions"].as_array();
    let functions = functions.unwrap_or_else(|| panic!("no samples: {inspected}"));
    let hottest = functions.iter().max_by_key(|it| it["own"].as_u64());
    hottest.expect("a sampled function")["name"]
        .as_str()
        .unwrap()
}
