//! The arguments that name runs and narrow them down.

use std::ops::{Deref, RangeInclusive};
use std::path::PathBuf;

use regex_lite::Regex;

use super::values::rank_range;
use super::window::Window;
use crate::error::Result;
use crate::input::Options;
use crate::output::sink;
use crate::run::{Filter, Run};

/// One run.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Inputs {
    /// Traces (.spt), HDF5 profiles or directories, which together are one run
    #[arg(value_name = "INPUT", required = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub part: Part,
}

impl Inputs {
    /// Also reads the journals of a job that is running or was killed.
    pub(crate) fn open_with_journals(&self) -> Result<Opened> {
        let options = self.part.options_with_journals();
        Ok(Opened(vec![self.part.open(&self.inputs, &options)?]))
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
    pub part: Part,
}

impl Runs {
    /// At least one run, in the order given and with distinct labels.
    pub(crate) fn open(&self) -> Result<Opened> {
        self.open_with(&self.part.options())
    }

    /// Also reads the journals of a job that is running or was killed.
    pub(crate) fn open_with_journals(&self) -> Result<Opened> {
        self.open_with(&self.part.options_with_journals())
    }

    fn open_with(&self, options: &Options) -> Result<Opened> {
        let first = Some(self.inputs.as_slice()).filter(|inputs| !inputs.is_empty());
        let mut runs = Opened(Vec::new());
        for inputs in first.into_iter().chain(self.runs.chunks(1)) {
            runs.0.push(self.part.open(inputs, options)?);
        }
        let labels: Vec<_> = runs.iter().map(|run| run.label.clone()).collect();
        for (number, run) in (1..).zip(&mut runs.0) {
            if labels.iter().filter(|&label| *label == run.label).count() > 1 {
                run.label = format!("{} ({number})", run.label);
            }
        }
        Ok(runs)
    }
}

/// Which part of a run to look at.
#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Part {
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
    #[command(flatten)]
    pub window: Window,
}

impl Part {
    /// Opens a run of each of `runs`.
    pub(crate) fn open_each<'a>(
        &self,
        runs: impl Iterator<Item = &'a [PathBuf]>,
    ) -> Result<Opened> {
        let mut opened = Opened(Vec::new());
        for inputs in runs {
            opened.0.push(self.open(inputs, &self.options())?);
        }
        Ok(opened)
    }

    fn options(&self) -> Options {
        Options {
            salvage: self.salvage,
            ..Options::default()
        }
    }

    fn options_with_journals(&self) -> Options {
        Options {
            read_journals: true,
            ..self.options()
        }
    }

    fn open(&self, inputs: &[PathBuf], options: &Options) -> Result<Run> {
        let mut run = Run::open_with(inputs, options)?;
        run.apply(Filter {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            ranks: self.ranks.clone(),
        })?;
        self.window.apply(&mut run)?;
        Ok(run)
    }
}

/// Runs that print their warnings when they are dropped, by when all are known.
pub(crate) struct Opened(pub Vec<Run>);

impl Opened {
    /// Of several runs, the last is shown in full and the earlier ones are compared with it.
    pub(crate) fn last_and_earlier(&self) -> (&Run, &[Run]) {
        self.split_last()
            .expect("the arguments name at least one run")
    }
}

impl Deref for Opened {
    type Target = [Run];

    fn deref(&self) -> &[Run] {
        &self.0
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        self.iter()
            .flat_map(Run::warnings)
            .for_each(|warning| sink::warn(&warning));
    }
}
