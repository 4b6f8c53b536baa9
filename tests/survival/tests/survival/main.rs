//! What is left of a profile after its process was killed, starved, signalled or forked.
#![cfg(target_os = "linux")]

mod endings;
mod exits;
mod forks;
mod journals;
mod kills;
mod open_calls;
mod shortages;
mod signals;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use scope_tests::{Printed, Run, Scratch, inspect, scope_import};
use serde_json::Value;

const SURVIVOR: &str = env!("CARGO_BIN_EXE_survivor");
const TRACE: &str = "traces/run_rank00000.spt";
const PAIR: [&str; 2] = ["run_rank00000.spt", "run_rank00000.spx"];

/// The program, told `script`. Words in capitals are its environment.
fn survivor(scratch: &Scratch, script: &str) -> Command {
    told(scratch.command(SURVIVOR), script)
}

fn told(mut command: Command, script: &str) -> Command {
    for word in script.split_whitespace() {
        match word.split_once('=').filter(|_| word.starts_with("SCOPE_")) {
            Some((name, value)) => command.env(name, value),
            None => command.arg(word),
        };
    }
    command
}

/// Starts the program, and returns once it has said something.
fn started(scratch: &Scratch, script: &str) -> Child {
    let mut command = survivor(scratch, script);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.as_mut().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    child
}

fn recover(scratch: &Scratch) -> Printed {
    scope_import()
        .arg("recover")
        .arg(scratch.join("traces"))
        .succeeds()
}

fn region<'a>(inspected: &'a Value, name: &str) -> &'a Value {
    let mut regions = inspected["regions"].as_array().unwrap().iter();
    regions
        .find(|region| region["name"] == name)
        .unwrap_or(&Value::Null)
}

fn calls(input: impl AsRef<Path>, name: &str) -> u64 {
    region(&inspect(input), name)["calls"].as_u64().unwrap_or(0)
}

fn names_in(directory: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(directory).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}
