//! `scope-import check`.

use std::io::ErrorKind;
use std::process::ExitCode;

use super::diff;
use super::values::{amount, percentage};
use crate::analysis::compare::{Amount, Budget, soundness};
use crate::error::{Error, Result};

#[derive(Debug, clap::Args)]
#[group(id = "check")]
pub(crate) struct Args {
    /// By how much a region may grow
    #[arg(long, value_name = "PERCENT", value_parser = percentage, allow_negative_numbers = true)]
    max_regression: f64,
    /// Let growth up to this pass, whatever its percentage: a time such as 5ms, or a number of calls or events
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    floor: Option<Amount>,
    /// Fail if the candidate has a region that the base lacks
    #[arg(long)]
    fail_on_new: bool,
    /// Fail if the candidate lacks a region that the base has
    #[arg(long)]
    fail_on_gone: bool,
    /// Compare runs with different numbers of ranks, instead of taking a rank for lost
    #[arg(long)]
    allow_resize: bool,
    #[command(flatten)]
    diff: diff::Args,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let diff = &args.diff;
    let budget = Budget {
        max_regression: args.max_regression,
        floor: args.floor,
        fail_on_new: args.fail_on_new,
        fail_on_gone: args.fail_on_gone,
    };
    budget.require_unit_of(diff.metric)?;
    if diff.part.salvage {
        return Err(Error::usage(
            "check takes no --salvage: a run that lost calls would look faster",
        ));
    }

    let runs = diff.open()?;
    let sides = diff.sides(&runs);
    soundness::require_whole(&sides, args.allow_resize)?;
    let comparison = sides.compare()?;
    soundness::require_all_counts(&comparison)?;
    soundness::require_common_region(&comparison)?;
    let failed = comparison.rows().any(|row| budget.fails(row));
    match diff.print(&sides, comparison, Some(&budget)) {
        // A reader that stops early must not turn a failure into a success.
        Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => {}
        printed => printed?,
    }
    Ok(ExitCode::from(u8::from(failed)))
}
