//! `scope`, the second name of the command. It hands over to the `scope-import` beside it, so that
//! the command is linked and installed only once.

use std::env::{self, consts::EXE_SUFFIX};
use std::io;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let own = env::current_exe().and_then(|own| own.canonicalize());
    let real = (own.unwrap_or_default()).with_file_name(format!("scope-import{EXE_SUFFIX}"));
    hand_over(Command::new(&real).args(env::args_os().skip(1))).unwrap_or_else(|error| {
        eprintln!("error: scope needs {}: {error}", real.display());
        ExitCode::from(2)
    })
}

#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    use std::os::unix::process::CommandExt;
    Err(command.arg0("scope").exec())
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Ok(ExitCode::from(command.status()?.code().unwrap_or(2) as u8))
}
