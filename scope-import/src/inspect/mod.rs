//! `scope-import inspect`: a run as a table or as JSON.

mod flat;
mod groups;
mod heading;
mod json;
mod tree;
mod unfinished;

use std::io::{self, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use scope::analysis::table::Across;

pub(crate) use unfinished::open_regions;

use self::groups::Threads;
use crate::cli::Inputs;
use crate::error::Result;
use crate::profile::Durations;
use crate::{Profile, Run, findings, frames, mpi, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print JSON, summed over ranks and threads
    #[arg(long)]
    json: bool,
    /// One row per region instead of per call path, with percentiles
    #[arg(long)]
    flat: bool,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    frames: frames::InspectArgs,
}

/// How the rows are chosen and ordered.
#[derive(Debug, Default, clap::Args)]
struct View {
    /// How to combine the ranks [default: mean, and sum with --flat]
    #[arg(long, value_name = "STATISTIC", value_parser = across_parser())]
    across: Option<Across>,
    /// The order of rows [default: total, and own with --flat]
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// Show only this many levels of the tree
    #[arg(long, value_name = "LEVELS", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Which threads share a tree
    #[arg(long, value_enum, default_value_t)]
    threads: Threads,
}

fn across_parser() -> impl TypedValueParser<Value = Across> {
    PossibleValuesParser::new(Across::ALL.map(Across::name)).try_map(|name| name.parse::<Across>())
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Sort {
    Total,
    Own,
    Calls,
    /// By the mean duration of a call
    Mean,
    /// By the longest call
    Max,
    Name,
    /// By the time of the first call
    First,
}

/// What another analysis adds to the output.
#[derive(Debug, Default)]
pub(crate) struct Section {
    /// Whole lines of plain text, printed after a blank line unless there are none.
    pub text: String,
    /// Keys for the top level of the JSON object.
    pub json: serde_json::Map<String, serde_json::Value>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let run = args.inputs.open_with_journals()?;
    let (profile, durations) = if args.flat {
        run.profile_with_durations()?
    } else {
        (run.profile()?, Durations::default())
    };
    let mpi = mpi::analyse(&run, &profile)?;
    let sections = [
        unfinished::section(&run.journals.unfinished),
        mpi.as_ref()
            .map(|analysis| mpi::section(&run, &profile, analysis)),
        frames::inspect(&run, &args.frames)?,
        findings::inspect(
            &run,
            &profile,
            mpi.as_ref(),
            args.frames.frame_region.name(),
        )?,
    ];
    let sections = sections.into_iter().flatten();

    output::print(|out| {
        if args.json {
            let more = sections.flat_map(|section| section.json).collect();
            return Ok(json::print(
                out, &run, &profile, &durations, &args.view, more,
            )?);
        }
        heading::print(out, &run)?;
        if args.flat {
            flat::print(out, &run, &profile, &durations, &args.view)?;
        } else {
            tree::print(out, &run, &profile, &args.view)?;
        }
        flat::print_futures(out, &run, &profile)?;
        for section in sections.filter(|section| !section.text.is_empty()) {
            write!(out, "\n{}", section.text)?;
        }
        Ok(())
    })
}

/// Prints what `inspect` begins with when it is given no options.
pub(crate) fn print_tree(out: &mut dyn Write, run: &Run, profile: &Profile) -> io::Result<()> {
    heading::print(out, run)?;
    tree::print(out, run, profile, &View::default())
}
