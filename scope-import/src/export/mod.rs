//! `scope-import export`. Each format is one file, and one line of [`run`].

mod chrome;
mod csv;
mod flamegraph;
mod folded;
mod json;
mod parquet;
mod speedscope;
mod stream;
mod timeline;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use scope::analysis::Node;
use scope::analysis::table::units;

use crate::cli::Runs;
use crate::error::{Error, Result};
use crate::profile::Profile;
use crate::run::{Rank, Run};
use crate::{frames, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What to write
    #[arg(value_enum)]
    format: Format,
    #[command(flatten)]
    runs: Runs,
    /// The file to write, or - for stdout, where text formats go by default
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// With json: list every call too
    #[arg(long)]
    calls: bool,
    #[command(flatten)]
    frames: frames::ExportArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Format {
    /// Every call and MPI message, for Perfetto and chrome://tracing
    #[value(alias = "perfetto")]
    Chrome,
    /// Every call, for speedscope
    Speedscope,
    /// Own time by call path, for flame graph tools
    Folded,
    /// An interactive flame graph in SVG
    Flamegraph,
    /// One row for each rank, thread and call path
    Csv,
    /// Regions, call paths and their source locations
    Json,
    /// One row for each call, with its parent
    Parquet,
    /// A readable log of the calls and where they came from
    Timeline,
    /// Time steps in OpenPFC's JSON format
    FramesJson,
    /// Time steps in OpenPFC's HDF5 format
    FramesHdf5,
}

/// Where an exporter writes.
type Out<'a> = &'a mut (dyn Write + Send);

pub(crate) fn run(args: &Args) -> Result<()> {
    let path = args.destination()?;
    let runs = args.runs.open()?;
    runs.iter().try_for_each(|run| args.admit(run, path))?;
    let write =
        |format: fn(&[Run], Out) -> Result<()>| output::write(path, |out| format(&runs, out));
    match args.format {
        Format::Chrome => write(chrome::write),
        Format::Speedscope => write(speedscope::write),
        Format::Folded => write(folded::write),
        Format::Flamegraph => write(flamegraph::write),
        Format::Csv => write(csv::write),
        Format::Json => output::write(path, |out| json::write(&runs, args.calls, out)),
        Format::Parquet => write(parquet::write),
        Format::Timeline => write(timeline::write),
        Format::FramesJson => frames::export_json(&runs, &args.frames, path),
        Format::FramesHdf5 => frames::export_hdf5(&runs, &args.frames, path),
    }
}

impl Args {
    fn command(&self) -> String {
        let format = self
            .format
            .to_possible_value()
            .expect("no format is hidden");
        let option = if self.calls { " --calls" } else { "" };
        format!("export {}{option}", format.get_name())
    }

    /// The file to write, once the options are known to fit the format.
    fn destination(&self) -> Result<&Path> {
        if self.calls && self.format != Format::Json {
            return Err(Error::usage("--calls is an option of export json only"));
        }
        if self.frames.is_given() && !matches!(self.format, Format::FramesJson | Format::FramesHdf5)
        {
            return Err(Error::usage(
                "--frame-region and --run-id are options of frames-json and frames-hdf5 only",
            ));
        }
        match (&self.output, self.format) {
            (Some(path), _) => Ok(path),
            (None, Format::Parquet | Format::FramesHdf5) => Err(Error::usage(format!(
                "{} writes a binary file; name it with -o",
                self.command()
            ))),
            (None, _) => Ok(Path::new("-")),
        }
    }

    fn admit(&self, run: &Run, destination: &Path) -> Result<()> {
        use Format::{Chrome, Parquet, Speedscope, Timeline};
        if self.calls || matches!(self.format, Chrome | Speedscope | Parquet | Timeline) {
            run.require_calls(&self.command())?;
        }
        output::spare_inputs(destination, run)
    }
}

/// Each rank with the index of each of its threads that made a call.
fn threads(run: &Run) -> impl Iterator<Item = (&Rank, usize)> {
    run.ranks().iter().flat_map(|rank| {
        let busy = (0..rank.threads.len()).filter(|&thread| rank.threads[thread].call_count() > 0);
        busy.map(move |thread| (rank, thread))
    })
}

/// Such as `rank 3`, after the run's label if that is needed to tell it from others.
fn rank_title(runs: &[Run], run: &Run, rank: &Rank) -> String {
    match runs {
        [_] => format!("rank {}", rank.id),
        _ => format!("{}, rank {}", run.label(), rank.id),
    }
}

/// The runs' labels, and how many calls they lack.
fn title(runs: &[Run]) -> String {
    let title = |run: &Run| match run.dropped() {
        0 => run.label().to_owned(),
        calls => {
            let calls = units::counted(calls, "call");
            format!("{} ({calls} dropped)", run.label())
        }
    };
    Vec::from_iter(runs.iter().map(title)).join(", ")
}

/// A call path, from its last node to its first.
fn outward(profile: &Profile, node: u32) -> impl Iterator<Item = &Node> {
    let at = |index: u32| &profile.nodes()[index as usize];
    std::iter::successors(Some(at(node)), move |node| node.parent.map(at))
}
