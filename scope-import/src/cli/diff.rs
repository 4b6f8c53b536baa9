//! `scope-import diff`.

use std::path::PathBuf;

use scope_trace::table::Across;

use super::choices::MetricParser;
use super::input::{Opened, Part};
use super::nesting::Nesting;
use super::rows::Rows;
use crate::analysis::compare::{Budget, By, Comparison, Difference, Metric, Sides};
use crate::error::{Error, Result};
use crate::output::{json, sink, text};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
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
    #[arg(long, value_parser = MetricParser, default_value = "own")]
    pub metric: Metric,
    /// Compare only regions or only sampled functions [default: all that the runs have]
    #[arg(long, value_enum)]
    by: Option<By>,
    /// How to combine the ranks' times and counts: mean, sum, min, max or median
    #[arg(long, value_name = "HOW", default_value_t)]
    across: Across,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    nesting: Nesting,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pub part: Part,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let runs = args.open()?;
    let sides = args.sides(&runs);
    args.print(&sides, sides.compare()?, None)
}

impl Args {
    /// The runs of the base, and then those of the candidate.
    pub(super) fn open(&self) -> Result<Opened> {
        self.part.window.refuse_idle_frame_region()?;
        let bases = Vec::from_iter(self.base.iter().chain(&self.bases));
        let candidates = Vec::from_iter(self.candidate.iter().chain(&self.candidates));
        for (side, inputs) in [("base", &bases), ("candidate", &candidates)] {
            if inputs.is_empty() {
                return Err(Error::usage(format!(
                    "no {side} is given; name one with --{side}"
                )));
            }
        }
        let inputs = [bases, candidates].concat();
        let mut runs = self
            .part
            .open_each(inputs.iter().copied().map(std::slice::from_ref))?;
        // The last part of a path is often the same on both sides.
        for (run, input) in runs.0.iter_mut().zip(inputs) {
            run.label = input.display().to_string();
        }
        self.nesting.apply(runs)
    }

    pub(super) fn sides<'a>(&self, runs: &'a Opened) -> Sides<'a> {
        let (base, candidate) = runs.split_at(self.base.iter().chain(&self.bases).count());
        Sides {
            base,
            candidate,
            metric: self.metric,
            across: self.across,
            by: self.by,
        }
    }

    pub(super) fn print(
        &self,
        sides: &Sides,
        mut comparison: Comparison,
        budget: Option<&Budget>,
    ) -> Result<()> {
        let fails = |row: &Difference| budget.is_some_and(|budget| budget.fails(row));
        comparison.shorten(self.rows.top(), self.rows.min_share(), fails);
        let write = if self.json {
            json::compare::write
        } else {
            text::compare::write
        };
        sink::print(|out| Ok(write(out, sides, &comparison, budget)?))
    }
}
