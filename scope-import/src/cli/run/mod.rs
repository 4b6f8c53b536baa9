//! `scope run`: profiles a program that was not written for it, and prints the answer.
//!
//! The program gets a recorder through `LD_PRELOAD`, and so does every process that it starts.
//! When it has ended, the process that did the work becomes the run, and the rest are set aside.

mod answer;
mod child;
mod directory;
mod elf;
mod libraries;
mod process;
mod program;
mod ranks;
mod sorting;
mod witness;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, path};

use scope_trace::launcher::Launch;
use scope_trace::supervisor::Supervisor;

use crate::error::{At, Result};
use crate::name;
use crate::output::sink;
use libraries::Libraries;
use program::Program;
use ranks::Ranks;

#[derive(Debug, clap::Args)]
#[command(after_help = format!("Under a launcher: mpirun -n 4 {} run -- ./app", name::command()))]
pub(crate) struct Args {
    /// Where to record. It replaces an earlier run there, and nothing else
    #[arg(short, long, value_name = "DIR", default_value = "scope-traces")]
    output: PathBuf,
    /// Record, and print no answer
    #[arg(short, long)]
    quiet: bool,
    /// Look here first for libscope_preload.so and libscope_mpi.so; may be repeated
    #[arg(long, value_name = "DIR")]
    library_dir: Vec<PathBuf>,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let name = &args.command[0];
    let program = Program::examine(name);
    let libraries = Libraries::find(&args.library_dir)?;
    let launch = Launch::current().filter(Launch::is_team);
    let supervisor = Supervisor {
        pid: std::process::id(),
        directory: path::absolute(&args.output).at(&args.output)?,
        rank: launch.as_ref().map(|launch| launch.rank),
        wrappers: libraries.wrappers.clone(),
    };
    let mut command = Command::new(name);
    command.args(&args.command[1..]);
    set_up(&mut command, &program, &libraries, &supervisor);
    if let Some((why, status)) = program.obstacle() {
        sink::note(&format!("error: {}: {why}", name.display()));
        return Ok(ExitCode::from(status));
    }
    directory::prepare(&args.output, launch.as_ref())?;
    let ranks = launch.map(|launch| Ranks::join(&args.output, launch));

    let ended = match child::supervise(command) {
        Ok(ended) => ended,
        Err(error) => {
            sink::note(&format!("error: {}: {error}", name.display()));
            return Ok(ExitCode::from(program::CANNOT_RUN));
        }
    };
    // From here on, no trouble of ours may replace the program's status.
    let sorted = sorting::sort_out(&supervisor);
    let status = ended.allow_signals();
    match sorted {
        Ok(sorted) => conclude(args, &libraries, &sorted, ranks, status),
        Err(error) => sink::note(&format!("error: {error}")),
    }
    Ok(child::end_as(status))
}

fn set_up(
    command: &mut Command,
    program: &Program,
    libraries: &Libraries,
    supervisor: &Supervisor,
) {
    let given = |name| env::var_os(name).filter(|value| !value.is_empty());
    let appended = |name, last: &str| {
        let list = given(name).into_iter().chain([last.into()]);
        (name, Vec::from_iter(list).join(":".as_ref()))
    };
    command.envs(supervisor.variables());
    command.envs([appended("LD_PRELOAD", &libraries.recorder)]);
    command.env("SCOPE_START", "1");
    for (name, default) in [
        ("SCOPE_SAMPLE", "1"),
        ("SCOPE_OPENMP", "1"),
        ("SCOPE_JOB", "scope run"),
    ] {
        command.env(name, given(name).unwrap_or(default.into()));
    }
    if program.has_address_sanitizer() {
        // It refuses to start behind any preloaded library, in case that replaces malloc.
        command.envs([appended("ASAN_OPTIONS", "verify_asan_link_order=0")]);
    }
}

fn conclude(
    args: &Args,
    libraries: &Libraries,
    sorted: &sorting::Sorted,
    ranks: Option<Ranks>,
    status: ExitStatus,
) {
    let answer = || {
        if !args.quiet {
            answer::print(&args.output, libraries, sorted, status);
        }
    };
    if sorted.main.is_empty() {
        answer::explain_silence(&args.command[0]);
    }
    match ranks {
        Some(ranks) => ranks.once(sorted.mpi_size(), status.success(), answer),
        None if sorted.main.is_empty() => {}
        None => answer(),
    }
}
