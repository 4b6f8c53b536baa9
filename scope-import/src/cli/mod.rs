//! The command line: arguments and dispatch, one file for each command.

mod check;
mod choices;
mod diff;
mod export;
mod import;
mod info;
mod input;
mod inspect;
mod plot;
mod progress_bar;
mod recover;
mod report;
mod values;
mod window;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Result};
use crate::output::sink;

/// Turns scope traces into HDF5 profiles, tables and reports.
///
/// Without a command, imports the inputs into one HDF5 profile and prints its call tree.
#[derive(Debug, Parser)]
#[command(name = "scope-import", version, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    import: import::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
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
    match run(Cli::parse()) {
        Ok(status) => status,
        Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            sink::note(&format!("error: {error}"));
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        None => import::run(&cli.import)?,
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
    clap_complete::generate(shell, &mut Cli::command(), "scope-import", &mut script);
    // For bash it spells our hyphen in two ways, and so would complete no command's options.
    let script = String::from_utf8_lossy(&script).replace("scope__subcmd__import", "scope__import");
    sink::print(|out| Ok(out.write_all(script.as_bytes())?))
}
