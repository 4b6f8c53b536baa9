//! `scope-import diff` and `check`.

mod budget;
mod comparison;
mod json;
mod metric;
mod sample;
mod soundness;
mod text;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use scope::analysis::table::Across;

use self::budget::Budget;
use self::comparison::{Comparison, Row};
use self::metric::Metric;
use self::sample::Sample;
use crate::cli::Filter;
use crate::error::{Error, Result};
use crate::output;
use crate::run::Run;

#[derive(Debug, clap::Args)]
pub(crate) struct DiffArgs {
    /// The run to compare with: a trace, an HDF5 profile or a directory
    #[arg(
        value_name = "BASE",
        required_unless_present = "bases",
        requires = "candidate"
    )]
    base: Option<PathBuf>,
    /// The run in question
    #[arg(value_name = "CANDIDATE")]
    candidate: Option<PathBuf>,
    /// A run of the base; repeat it for each
    #[arg(long = "base", value_name = "INPUT")]
    bases: Vec<PathBuf>,
    /// A run of the candidate; repeat it for each
    #[arg(long = "candidate", value_name = "INPUT")]
    candidates: Vec<PathBuf>,
    /// What to compare
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// How to combine the ranks' times and counts: mean, sum, min, max or median
    #[arg(long, value_name = "HOW", default_value_t)]
    across: Across,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Debug, clap::Args)]
pub(crate) struct CheckArgs {
    #[command(flatten)]
    budget: Budget,
    /// Compare runs with different numbers of ranks, instead of taking a rank for lost
    #[arg(long)]
    allow_resize: bool,
    #[command(flatten)]
    diff: DiffArgs,
}

pub(crate) fn diff(args: &DiffArgs) -> Result<()> {
    let sides = args.open()?;
    args.print(&sides, &sides.compare()?, None)
}

pub(crate) fn check(args: &CheckArgs) -> Result<ExitCode> {
    let CheckArgs {
        budget,
        allow_resize,
        diff,
    } = args;
    budget.require_unit_of(diff.metric)?;
    if diff.filter.salvage {
        return Err(Error::usage(
            "check takes no --salvage: a run that lost calls would look faster",
        ));
    }

    let sides = diff.open()?;
    soundness::require_whole(&sides, &diff.filter, *allow_resize)?;
    let comparison = sides.compare()?;
    soundness::require_common_region(&comparison)?;
    match diff.print(&sides, &comparison, Some(budget)) {
        // A reader that stops early must not turn a failure into a success.
        Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        printed => printed?,
    }
    let failed = comparison.rows().any(|row| budget.fails(row));
    Ok(ExitCode::from(u8::from(failed)))
}

impl DiffArgs {
    fn open(&self) -> Result<Sides> {
        let open = |side, first: &Option<PathBuf>, more: &[PathBuf]| {
            let inputs = Vec::from_iter(first.iter().chain(more).cloned());
            if inputs.is_empty() {
                return Err(Error::usage(format!(
                    "no {side} is given; name one with --{side}"
                )));
            }
            let open = |input: &[PathBuf]| {
                let mut run = self.filter.open(input)?;
                // The last part of a path is often the same on both sides.
                run.label = input[0].display().to_string();
                Ok(run)
            };
            inputs.chunks(1).map(open).collect()
        };
        Ok(Sides {
            base: open("base", &self.base, &self.bases)?,
            candidate: open("candidate", &self.candidate, &self.candidates)?,
            metric: self.metric,
            across: self.across,
        })
    }

    fn print(&self, sides: &Sides, comparison: &Comparison, budget: Option<&Budget>) -> Result<()> {
        let write = if self.json { json::write } else { text::write };
        output::print(|out| Ok(write(out, sides, comparison, budget)?))
    }
}

/// At least one run on each side, and what to compare them by.
struct Sides {
    base: Vec<Run>,
    candidate: Vec<Run>,
    metric: Metric,
    across: Across,
}

impl Sides {
    fn runs(&self) -> impl Iterator<Item = (&'static str, &Run)> {
        let base = self.base.iter().map(|run| ("base", run));
        base.chain(self.candidate.iter().map(|run| ("candidate", run)))
    }

    fn compare(&self) -> Result<Comparison<'_>> {
        let read = |(_, run)| Sample::read(run, self.metric, self.across);
        let samples = self.runs().map(read).collect::<Result<Vec<_>>>()?;
        let (base, candidate) = samples.split_at(self.base.len());
        Ok(Comparison::new(base, candidate, self.metric))
    }
}
