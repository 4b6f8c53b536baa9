//! `scope-import export`.

use crate::cli::Runs;
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: Runs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    args.runs.open()?;
    Err(Error::usage("this command is not available yet"))
}
