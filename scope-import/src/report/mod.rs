//! `scope-import report`: one HTML file that works offline.
//!
//! [`gather`] reduces a run to the [`data`] that is shown, and `page` embeds that beside the script
//! and the style in the crate's `page/` directory.

mod blocks;
mod columns;
pub(crate) mod data;
mod gather;
mod pack;
mod page;
mod ranks;
mod regions;
mod runs;
mod sections;
mod selection;
mod source;
mod steps;
pub(crate) mod timeline;

use std::path::{Path, PathBuf};

use scope::analysis::table::plain;

pub(crate) use gather::{Options, gather};

use crate::cli::Runs;
use crate::error::{At, Error, Result};
use crate::frames::FrameRegion;
use crate::output;
use crate::run::Run;

/// A block takes up to about 10 bytes, so this keeps the timeline to half of a 10 MB page.
const DETAIL: timeline::Detail = timeline::Detail {
    blocks: 500_000,
    lanes: 16_384,
};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: Runs,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// Embed sources from this directory only [default: the git checkout around the working directory, or that directory]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
    #[command(flatten)]
    frame_region: FrameRegion,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let chosen = args.source_root.as_deref();
    let root = source::Root::new(chosen).at(chosen.unwrap_or(Path::new(".")))?;
    let runs = args.runs.open()?;
    for run in &runs {
        output::spare_inputs(&args.output, run)?;
    }
    let (run, earlier) = last_and_earlier(&runs)?;
    let options = Options {
        frame_region: args.frame_region.name(),
        detail: DETAIL,
        has_all_ranks: args.runs.filter.ranks.is_empty(),
        root: Some(&root),
    };
    let report = gather(run, earlier, &options)?;
    output::write(&args.output, |out| {
        page::write(out, &report, run, earlier, &root)
    })?;
    if args.output == Path::new("-") {
        return Ok(());
    }
    announce(&args.output)
}

/// Of several runs, the last is shown in full and the others are compared with it.
pub(crate) fn last_and_earlier(runs: &[Run]) -> Result<(&Run, &[Run])> {
    runs.split_last()
        .ok_or_else(|| Error::usage("no run was given"))
}

/// Says on stdout that a file is complete.
pub(crate) fn announce(path: &Path) -> Result<()> {
    output::print(|out| Ok(writeln!(out, "wrote {}", plain(&path.to_string_lossy()))?))
}
