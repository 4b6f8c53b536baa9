//! Runs `programs/counted.c`, which is built once, and reads what it recorded.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use scope_tests::{Printed, Run, Scratch, inspect, launch, scope_import};
use serde_json::Value;

use crate::support::build;

pub static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| build(&Scratch::new(), "counted", &["-Wl,--wrap=syscall"]));

pub struct Counted {
    pub scratch: Scratch,
    pub printed: Printed,
    pub json: Value,
}

impl Counted {
    pub fn run(how: &str, settings: &[(&str, &str)]) -> Self {
        let scratch = Scratch::new();
        fs::create_dir(scratch.join("traces")).unwrap();
        let mut command = scratch.command("timeout");
        command
            .args(["--signal=KILL", "120"])
            .args(launch(&*PROGRAM))
            .arg(how);
        command.envs(settings.iter().copied());
        let printed = match how {
            "kill" => command.fails(),
            _ => command.succeeds(),
        };
        let json = inspect(scratch.join("traces"));
        Self {
            scratch,
            printed,
            json,
        }
    }

    /// A figure that the program printed. As a bound, it holds however busy the machine is.
    #[track_caller]
    pub fn measured(&self, name: &str) -> u64 {
        let mut lines = self.printed.stdout.lines();
        let figure = lines.find_map(|it| it.strip_prefix(name)?.trim().parse().ok());
        figure.expect(name)
    }

    pub fn traces(&self) -> PathBuf {
        self.scratch.join("traces")
    }

    /// The command, with these words and then the traces.
    pub fn scope(&self, words: &str) -> Command {
        let mut command = scope_import();
        command.current_dir(self.scratch.path());
        command.args(words.split(' ')).arg(self.traces());
        command
    }
}

#[track_caller]
pub fn region<'a>(json: &'a Value, name: &str) -> &'a Value {
    let mut regions = json["regions"].as_array().unwrap().iter();
    regions.find(|it| it["name"] == name).expect(name)
}

#[track_caller]
pub fn assert_within(value: &Value, range: std::ops::Range<u64>) {
    let is_within = value.as_u64().is_some_and(|it| range.contains(&it));
    assert!(is_within, "{value} is not in {range:?}");
}
