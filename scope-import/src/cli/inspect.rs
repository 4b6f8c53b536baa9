//! `scope-import inspect`: a run as a table or as JSON.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use scope_trace::table::Across;

use super::input::Inputs;
use super::rows::Rows;
use crate::analysis::examination::{Examination, Questions};
use crate::analysis::numbers::{Sort, Threads, View};
use crate::error::{At, Result};
use crate::output::sources::Root;
use crate::output::{json, sink, text};

#[derive(Debug, clap::Parser)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Print JSON, with the tables' figures and the sums over ranks and threads
    #[arg(long)]
    json: bool,
    /// One row per region instead of per call path, with percentiles
    #[arg(long)]
    flat: bool,
    /// How to combine the ranks, and the threads of a pool
    #[arg(long, value_name = "STATISTIC", value_parser = across_parser(), default_value_t)]
    across: Across,
    /// The order of rows [default: total, and own with --flat]
    #[arg(long, value_enum, value_name = "KEY")]
    sort: Option<Sort>,
    /// Show only this many levels of the tree
    #[arg(long, value_name = "LEVELS", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[command(flatten)]
    rows: Rows,
    /// Which threads share a tree
    #[arg(long, value_enum, default_value_t)]
    threads: Threads,
    /// Unfold the sampled functions: all of them, or those inside this region or function
    #[arg(long, value_name = "NAME", require_equals = true)]
    callees: Option<Option<String>>,
    /// Quote hot lines from this directory only [default: the git checkout around the working directory, or that directory]
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
    /// List the slowest time steps, and the region that made each slow
    #[arg(long)]
    frames: bool,
}

impl Args {
    /// Those of `inspect DIRECTORY`.
    pub(crate) fn plain(directory: &Path) -> Self {
        clap::Parser::parse_from([Path::new("inspect"), Path::new("--"), directory])
    }
}

fn across_parser() -> impl TypedValueParser<Value = Across> {
    PossibleValuesParser::new(Across::ALL.map(Across::name)).try_map(|name| name.parse::<Across>())
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut runs = args.inputs.open_with_journals()?;
    if args.threads == Threads::Nested {
        runs.0[0].infer_parents()?;
    }
    let (run, frame_region) = (&runs[0], args.inputs.part.window.frame_region());
    let callees = args.callees.as_ref().map(Option::as_deref);
    if callees.is_some() {
        run.require_samples("--callees")?;
    }
    let chosen = args.source_root.as_deref();
    let root = Root::new(chosen).at(chosen.unwrap_or(Path::new(".")))?;
    let view = View {
        is_flat: args.flat,
        lists_steps: args.frames || frame_region.is_some(),
        across: args.across,
        sort: args.sort,
        depth: args.depth,
        threads: args.threads,
        top: args.rows.top(),
        min_share: args.rows.min_share(),
    };
    let questions = Questions {
        durations: args.flat,
        frame_region,
        // A table of steps is of those that were recorded or named, and never of a guess.
        guesses_steps: !view.lists_steps,
    };
    let examination = Examination::of(run, questions, ())?;
    if view.lists_steps && examination.series.is_none() {
        return Err(run.no_frames(frame_region));
    }
    sink::print(|out| {
        Ok(match args.json {
            true => json::inspect::write(out, &examination, &view, callees),
            false => text::inspect::write(out, &examination, &view, callees, &root),
        }?)
    })
}
