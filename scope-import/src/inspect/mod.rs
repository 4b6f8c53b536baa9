//! `scope-import inspect`: a run as a table or as JSON.

use crate::cli::Inputs;
use crate::error::Result;
use crate::{findings, frames, mpi, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    frames: frames::InspectArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let run = args.inputs.open()?;
    let profile = run.profile()?;
    let mpi = mpi::analyse(&run, &profile)?;
    let frames = frames::inspect(&run, &args.frames)?;
    let findings = findings::inspect(&run, &profile, mpi.as_ref())?;
    output::print(|out| {
        for section in [
            mpi.map(|m| mpi::section(&run, &profile, &m)),
            frames,
            findings,
        ]
        .iter()
        .flatten()
        {
            if args.json {
                writeln!(out, "{}", serde_json::Value::from(section.json.clone()))?;
            } else {
                writeln!(out, "{}", section.text)?;
            }
        }
        Ok(())
    })
}

/// What another analysis adds to the output.
#[derive(Debug, Default)]
pub(crate) struct Section {
    /// Whole lines of plain text, printed after a blank line unless there are none.
    pub text: String,
    /// Keys for the top level of the JSON object.
    pub json: serde_json::Map<String, serde_json::Value>,
}
