//! `scope-import export`.

use std::path::{Path, PathBuf};

use super::input::Runs;
use super::nesting::Nesting;
use super::values::counter;
use crate::error::{Error, Result};
use crate::output::exports::{Format, Options};
use crate::output::sink;
use crate::run::Run;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What to write
    #[arg(value_enum)]
    format: Format,
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    nesting: Nesting,
    /// The file to write, or - for stdout, where text formats go by default
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With json: list every call too
    #[arg(long)]
    calls: bool,
    /// With folded: write this counter in place of time
    #[arg(long, value_name = "NAME", value_parser = counter)]
    counter: Option<String>,
    /// Leave out the samples, and export the regions alone
    #[arg(long)]
    no_samples: bool,
    /// The run's id in a frame export, which selects schema 3; repeat it for each run
    #[arg(long, value_name = "ID")]
    run_id: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let path = args.destination()?;
    let mut runs = args.nesting.apply(args.runs.open()?)?;
    if args.no_samples {
        runs.0.iter_mut().for_each(Run::forget_samples);
    }
    for run in runs.iter() {
        if args.calls || args.format.needs_calls {
            run.require_calls(&args.command())?;
        }
        sink::spare_inputs(path, run)?;
        // Some formats have no place to say so.
        if let Some(ending) = run.early_ending().filter(|_| run.was_cut_short()) {
            sink::warn(&format!(
                "{} is only a part of its run ({ending})",
                run.label()
            ));
        }
    }
    let options = Options {
        calls: args.calls,
        counter: args.counter.as_deref(),
        frame_region: args.runs.part.window.frame_region(),
        run_ids: &args.run_id,
    };
    args.format.write(&runs, options, path)
}

impl Args {
    fn command(&self) -> String {
        let option = if self.calls { " --calls" } else { "" };
        format!("export {}{option}", self.format.name)
    }

    /// The file to write, once the options are known to fit the format.
    fn destination(&self) -> Result<&Path> {
        if self.calls && self.format.name != "json" {
            return Err(Error::usage("--calls is an option of export json only"));
        }
        if self.counter.is_some() && self.format.name != "folded" {
            return Err(Error::usage(
                "--counter is an option of export folded only; csv and json have all counters",
            ));
        }
        let names_frames = self.runs.part.window.asks_for_frames() || !self.run_id.is_empty();
        if names_frames && !self.format.name.starts_with("frames-") {
            return Err(Error::usage(
                "--frame-region and --run-id are options of frames-json and frames-hdf5 only",
            ));
        }
        match &self.output {
            Some(path) => Ok(path),
            None if self.format.is_binary => Err(Error::usage(format!(
                "{} writes a binary file; name it with -o",
                self.command()
            ))),
            None => Ok(Path::new("-")),
        }
    }
}
