//! `scope-import report`.

use std::path::{Path, PathBuf};

use super::input::Runs;
use super::nesting::Nesting;
use crate::analysis::compare::Study;
use crate::error::{At, Result};
use crate::output::report::{self, Options, Root};
use crate::output::sink;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    nesting: Nesting,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Embed sources from this directory only [default: the git checkout around the working directory, or that directory]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
    /// The kind of study that runs of different sizes are [default: any that their times allow]
    #[arg(long, value_enum, value_name = "KIND")]
    scaling: Option<Study>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let chosen = args.source_root.as_deref();
    let root = Root::new(chosen).at(chosen.unwrap_or(Path::new(".")))?;
    let runs = args.nesting.apply(args.runs.open_with_journals()?)?;
    runs.iter()
        .try_for_each(|run| sink::spare_inputs(&args.output, run))?;
    let (run, earlier) = runs.last_and_earlier();
    let options = Options {
        frame_region: args.runs.part.window.frame_region(),
        detail: report::DETAIL,
        root: Some(&root),
        offers_nesting: true,
        study: args.scaling,
    };
    let report = report::gather(run, earlier, &options)?;
    sink::write(&args.output, |out| {
        report::write(out, &report, run, earlier, &root)
    })?;
    if args.output == Path::new("-") {
        return Ok(());
    }
    sink::announce(&args.output)
}
