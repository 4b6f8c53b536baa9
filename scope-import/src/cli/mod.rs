//! The command line: arguments and dispatch, one file for each command.

mod check;
mod choices;
mod diff;
mod export;
mod import;
mod info;
mod input;
mod inspect;
mod labels;
mod nesting;
mod plot;
mod progress_bar;
mod recover;
mod report;
mod rows;
#[cfg(target_os = "linux")]
mod run;
mod values;
mod window;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::name;
use crate::output::sink;

/// Profiles a program, and turns its traces into tables, reports and HDF5 profiles.
///
/// Without a command, imports the inputs into one HDF5 profile and prints its call tree.
#[derive(Debug, Parser)]
#[command(name = name::command(), version, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    import: import::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Profile a program as it is, and print where its time went
    #[cfg(target_os = "linux")]
    Run(run::Args),
    /// Write one HDF5 profile and print its call tree, as is done without a command
    Import(import::Args),
    /// Print the call tree of a run, or its regions
    Inspect(inspect::Args),
    /// Write an HTML report that works offline
    Report(report::Args),
    /// Draw the main charts as SVG and PNG
    Plot(plot::Args),
    /// Convert a run for another tool
    Export(export::Args),
    /// Show what changed between two runs
    Diff(diff::Args),
    /// Fail if a run is slower than its baseline
    Check(check::Args),
    /// Rebuild the traces of a run that was killed
    Recover(recover::Args),
    /// Print this build's versions and features
    Info,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    progress_bar::enable();
    crate::rescue::enable();
    match dispatch(Cli::parse_from(arguments())) {
        Ok(status) => status,
        Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            sink::note(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

/// `scope-import run -o x.h5` imports a directory that is called `run`, if there is one: such
/// lines were written before `run` and `import` were commands.
fn arguments() -> Vec<OsString> {
    let mut words = Vec::from_iter(std::env::args_os());
    let may_be_input = name::command() == "scope-import" && !words.contains(&"--".into());
    let is_input =
        |word: &OsString| (word == "run" || word == "import") && Path::new(word).exists();
    if may_be_input && words.get(1).is_some_and(is_input) {
        words.insert(1, "import".into());
    }
    words
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        None => import::run(&cli.import)?,
        #[cfg(target_os = "linux")]
        Some(Command::Run(args)) => return run::run(&args),
        Some(Command::Import(args)) => import::run(&args)?,
        Some(Command::Inspect(args)) => inspect::run(&args)?,
        Some(Command::Report(args)) => report::run(&args)?,
        Some(Command::Plot(args)) => plot::run(&args)?,
        Some(Command::Export(args)) => export::run(&args)?,
        Some(Command::Diff(args)) => diff::run(&args)?,
        Some(Command::Check(args)) => return check::run(&args),
        Some(Command::Recover(args)) => recover::run(&args)?,
        Some(Command::Info) => info::run()?,
        Some(Command::Completions { shell }) => completions(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    // The generator panics if it cannot write, so it gets no pipe to write to.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), name::command(), &mut script);
    // For bash it spells our hyphen in two ways, and so would complete no command's options.
    let mut script = String::from_utf8_lossy(&script).into_owned();
    if name::command() == "scope-import" {
        script = script.replace("scope__subcmd__import", "scope__import");
    }
    sink::print(|out| Ok(out.write_all(script.as_bytes())?))
}
