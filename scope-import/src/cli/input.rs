//! The arguments that name runs and narrow them down.

use std::ops::{Deref, RangeInclusive};
use std::path::PathBuf;

use regex_lite::Regex;
use scope_trace::Message;

use super::labels;
use super::values::rank_range;
use super::window::Window;
use crate::error::Result;
use crate::input::{Options, hull};
use crate::output::sink;
use crate::run::{Filter, Rank, Run};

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
        let mut run = self.part.open(&self.inputs, &options)?;
        self.part
            .open_other_ranks(&mut run, &self.inputs, &options)?;
        Ok(Opened(vec![run]))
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
        let options = self.part.options_with_journals();
        let mut runs = self.open_with(&options)?;
        let inputs = self
            .runs
            .last()
            .map_or(&self.inputs[..], std::slice::from_ref);
        if let Some(last) = runs.0.last_mut() {
            self.part.open_other_ranks(last, inputs, &options)?;
        }
        Ok(runs)
    }

    fn open_with(&self, options: &Options) -> Result<Opened> {
        let first = Some(self.inputs.as_slice()).filter(|inputs| !inputs.is_empty());
        let inputs = Vec::from_iter(first.into_iter().chain(self.runs.chunks(1)));
        let mut runs = Opened(Vec::new());
        for inputs in &inputs {
            runs.0.push(self.part.open(inputs, options)?);
        }
        labels::tell_apart(
            &mut runs.0,
            &Vec::from_iter(inputs.iter().map(|it| &*it[0])),
        );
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
    /// Use only these ranks, such as 0,4-7; MPI waits are still traced through all of them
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

    /// The ranks that `--ranks` leaves out can still be what the chosen ones wait for.
    fn open_other_ranks(&self, run: &mut Run, inputs: &[PathBuf], options: &Options) -> Result<()> {
        let uses_mpi = run.size().is_some() || run.ranks().iter().any(Rank::has::<Message>);
        if self.ranks.is_empty() || !uses_mpi {
            return Ok(());
        }
        let mut job = Run::open_with(inputs, options)?;
        if job.ranks().len() > run.ranks().len() {
            let chosen = job
                .ranks()
                .iter()
                .filter(|it| run.find_rank(it.id()).is_some());
            let start = hull(chosen.map(Rank::span)).start;
            let window = self.window.later_by(start.saturating_sub(job.span().start));
            window.apply(&mut job)?;
            run.whole_job = Some(Box::new(job));
        }
        Ok(())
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
