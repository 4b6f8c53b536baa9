//! Running a program to its end.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::launch;

/// A command that no setting or rank in the developer's environment can reach.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    const PREFIXES: [&str; 9] = [
        "SCOPE_",
        "SLURM_",
        "OMPI_COMM_",
        "PMIX_RANK",
        "PMI_",
        "MV2_COMM_",
        "PALS_",
        "ALPS_",
        "FLUX_",
    ];
    let words = launch(program);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    for (name, _) in env::vars_os() {
        if PREFIXES
            .iter()
            .any(|p| name.to_string_lossy().starts_with(p))
        {
            command.env_remove(name);
        }
    }
    command
}

/// Copies a program that is to be run.
///
/// Linux runs no file that is open for writing. If this process wrote it, a child that another
/// test starts meanwhile would keep it open for a moment.
#[track_caller]
pub fn copy_program(from: impl AsRef<Path>, to: impl AsRef<Path>) {
    let files = [from.as_ref(), to.as_ref()];
    command("install").args(files).succeeds();
}

/// What a finished program printed.
#[derive(Debug)]
pub struct Printed {
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// How it ended.
    pub status: ExitStatus,
}

impl Printed {
    /// The standard output, parsed as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Runs a [`Command`] and checks how it ended.
pub trait Run {
    /// Runs it and expects exit status 0.
    fn succeeds(&mut self) -> Printed;
    /// Runs it and expects anything else.
    fn fails(&mut self) -> Printed;
}

impl Run for Command {
    #[track_caller]
    fn succeeds(&mut self) -> Printed {
        run(self, true)
    }

    #[track_caller]
    fn fails(&mut self) -> Printed {
        run(self, false)
    }
}

#[track_caller]
fn run(command: &mut Command, expect_success: bool) -> Printed {
    let output = match command.output() {
        Ok(output) => output,
        Err(error) => panic!("{command:?}: {error}; scripts/test installs what the tests need"),
    };
    let status = output.status;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(
        status.success() == expect_success,
        "{command:?} ended with {status}\n--- stdout\n{stdout}\n--- stderr\n{stderr}"
    );
    Printed {
        stdout,
        stderr,
        status,
    }
}
