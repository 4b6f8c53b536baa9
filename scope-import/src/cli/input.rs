//! The arguments that name runs and narrow them down.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use regex_lite::Regex;

use crate::error::{Error, Result};
use crate::input::Options;
use crate::run::Run;

/// One run.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Inputs {
    /// Traces (.spt), HDF5 profiles or directories, which together are one run
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub filter: Filter,
}

impl Inputs {
    /// Also reads the journals of a job that is running or was killed.
    pub(crate) fn open_with_journals(&self) -> Result<Run> {
        let options = Options {
            salvage: self.filter.salvage,
            read_journals: true,
            merge: None,
        };
        self.filter.apply(Run::open_with(&self.inputs, &options)?)
    }
}

/// One run or several.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Runs {
    /// Traces (.spt), HDF5 profiles or directories, which together are one run
    #[arg(value_name = "INPUT", required_unless_present = "runs")]
    pub inputs: Vec<PathBuf>,
    /// A further run; repeat it for each
    #[arg(long = "run", value_name = "INPUT")]
    pub runs: Vec<PathBuf>,
    #[command(flatten)]
    pub filter: Filter,
}

impl Runs {
    /// At least one run, in the order given and with distinct labels.
    pub(crate) fn open(&self) -> Result<Vec<Run>> {
        let first = Some(self.inputs.as_slice()).filter(|inputs| !inputs.is_empty());
        let inputs: Vec<_> = first.into_iter().chain(self.runs.chunks(1)).collect();
        let mut runs = inputs
            .iter()
            .map(|run| self.filter.open(run))
            .collect::<Result<Vec<_>>>()?;
        let labels: Vec<_> = runs.iter().map(|run| run.label.clone()).collect();
        for (number, run) in (1..).zip(&mut runs) {
            if labels.iter().filter(|&label| *label == run.label).count() > 1 {
                run.label = format!("{} ({number})", run.label);
            }
        }
        Ok(runs)
    }
}

/// Which part of a run to look at.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Filter {
    /// Show only regions whose name matches this regular expression; may be repeated
    #[arg(long, value_name = "REGEX")]
    pub include: Vec<Regex>,
    /// Hide regions whose name matches this regular expression; may be repeated
    #[arg(long, value_name = "REGEX")]
    pub exclude: Vec<Regex>,
    /// Use only these ranks, such as 0,4-7
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = rank_range)]
    pub ranks: Vec<RangeInclusive<u32>>,
    /// Read all that is whole of a damaged trace, and say what was lost
    #[arg(long)]
    pub salvage: bool,
}

impl Filter {
    /// Opens a run that prints its warnings when it is dropped. Refuses to filter all of it away.
    pub(crate) fn open(&self, inputs: &[PathBuf]) -> Result<Run> {
        self.apply(Run::open_with(
            inputs,
            &Options {
                salvage: self.salvage,
                ..Options::default()
            },
        )?)
    }

    pub(crate) fn apply(&self, mut run: Run) -> Result<Run> {
        if !self.ranks.is_empty() {
            let present = crate::run::rank_list(run.ranks().iter().map(|rank| rank.id));
            run.retain_ranks(|id| self.ranks.iter().any(|range| range.contains(&id)));
            if run.ranks().is_empty() {
                let label = run.label();
                return Err(Error::usage(format!(
                    "--ranks matches nothing: {label} has {present}"
                )));
            }
        }
        if !(self.include.is_empty() && self.exclude.is_empty()) {
            run.show_only(|name| self.shows(name));
            if !(0..run.regions().len() as u32).any(|region| run.shows(region)) {
                let label = run.label();
                return Err(Error::usage(format!(
                    "the filter matches no region of {label}"
                )));
            }
        }
        run.prints_warnings = true;
        Ok(run)
    }

    fn shows(&self, name: &str) -> bool {
        let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(name));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}

fn rank_range(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a rank, or a range such as 4-7"),
    }
}
