//! `scope-import plot`.

use std::path::PathBuf;

use super::input::Runs;
use crate::analysis::compare::Study;
use crate::error::Result;
use crate::output::plots;
use crate::output::report::{self, Options};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: Runs,
    /// The directory to write to; it is created if need be
    #[arg(short, long, value_name = "DIR", default_value = "plots")]
    output: PathBuf,
    /// The kind of study that runs of different sizes are [default: any that their times allow]
    #[arg(long, value_enum, value_name = "KIND")]
    scaling: Option<Study>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let runs = args.runs.open()?;
    let (run, earlier) = runs.last_and_earlier();
    let options = Options {
        frame_region: args.runs.part.window.frame_region(),
        detail: plots::DETAIL,
        root: None,
        offers_nesting: false,
        study: args.scaling,
    };
    plots::write(&report::gather(run, earlier, &options)?, run, &args.output)
}
