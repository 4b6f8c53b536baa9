//! The one model that every input is read into and every command consumes.
//!
//! A [`Run`] holds tables and knows where the calls are. The calls themselves stay in their files,
//! and are streamed again for each pass.

mod assemble;
mod calls;
mod clock;
mod merge;
mod rank;
mod tournament;
mod warnings;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use scope::trace::{Location, RegionInfo};

pub use calls::Calls;
pub use rank::{Rank, Thread};
pub(crate) use warnings::rank_list;

use crate::error::{Error, Result};
use crate::input::{self, Options};
use crate::progress::Progress;

/// How many ranks are worked on at a time, which bounds both memory and open files.
pub(crate) const RANKS_AT_ONCE: usize = 64;

/// All the ranks of one execution of a program.
///
/// Times are nanoseconds on the clock of the first rank, to which the others are aligned.
#[derive(Debug, Default)]
pub struct Run {
    regions: Vec<RegionInfo>,
    ranks: Vec<Rank>,
    pub(crate) label: String,
    pub(crate) metadata: BTreeMap<String, String>,
    /// The time that an input profile counts from, which can be before its first call.
    pub(crate) origin: Option<i64>,
    /// What was found while opening. The warnings that follow from the model are not here.
    pub(crate) notes: Vec<String>,
    /// The HDF5 files among the inputs.
    pub(crate) profiles: Vec<PathBuf>,
    pub(crate) journals: input::Journals,
    /// By region, whether a filter hides it. Empty without a filter.
    hidden: Vec<bool>,
    /// Whether to print the warnings when the run is dropped, by when all are known.
    pub(crate) prints_warnings: bool,
}

impl Run {
    /// Opens and checks `.spt` traces, HDF5 profiles and directories of them, as one run.
    ///
    /// # Errors
    /// If an input is missing, damaged or foreign, or if two hold the same rank.
    pub fn open(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let inputs: Vec<_> = inputs
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        Self::open_with(&inputs, &Options::default())
    }

    pub(crate) fn open_with(inputs: &[PathBuf], options: &Options) -> Result<Self> {
        let mut assembly = assemble::Assembly::default();
        if let Some(profile) = &options.merge {
            input::read(std::slice::from_ref(profile), options, |input| {
                assembly.add(input)
            })?;
            assembly.begin_merge(profile);
        }
        let journals = input::read(inputs, options, |input| assembly.add(input))?;
        let mut run = assembly.finish(inputs)?;
        run.journals = journals;
        Ok(run)
    }

    /// The label that the profile was given, or else the name of the first input.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Facts about the run, such as `host`, `command`, `directory` and `timestamp`.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// The ranks that are present, in ascending order.
    pub fn ranks(&self) -> &[Rank] {
        &self.ranks
    }

    /// The table behind every region index, in order of first appearance.
    pub fn regions(&self) -> &[RegionInfo] {
        &self.regions
    }

    /// The name of a region.
    pub fn name(&self, region: u32) -> &str {
        &self.regions[region as usize].name
    }

    /// The first place that uses a region's name.
    pub fn location(&self, region: u32) -> Option<&Location> {
        self.regions[region as usize].locations.first()
    }

    /// The index of the region that has this name.
    pub fn find_region(&self, name: &str) -> Option<u32> {
        let index = self.regions.iter().position(|region| region.name == name)?;
        Some(index as u32)
    }

    /// From the start of the first call to the end of the last. Empty if there are none.
    pub fn span(&self) -> Range<i64> {
        hull(self.ranks.iter().map(Rank::span))
    }

    /// The length of the [span](Self::span).
    pub fn wall_ns(&self) -> i64 {
        let span = self.span();
        span.end.saturating_sub(span.start)
    }

    /// How many calls were recorded, those that were folded into a summary included.
    pub fn call_count(&self) -> u64 {
        self.ranks
            .iter()
            .map(Rank::call_count)
            .fold(0, u64::saturating_add)
    }

    /// How many calls were made but could not be recorded.
    pub fn dropped(&self) -> u64 {
        self.ranks
            .iter()
            .map(|rank| rank.dropped)
            .fold(0, u64::saturating_add)
    }

    /// How many ranks the job had, if it said so.
    pub(crate) fn size(&self) -> Option<u32> {
        self.metadata.get("mpi_size")?.parse().ok()
    }

    /// What it is, if it is known to lack calls that were recorded.
    pub(crate) fn incompleteness(&self) -> Option<&str> {
        self.metadata.get(input::INCOMPLETE).map(String::as_str)
    }

    /// When the oldest of its files was last written.
    pub(crate) fn written(&self) -> Option<std::time::SystemTime> {
        self.ranks
            .iter()
            .flat_map(|rank| &rank.sources)
            .filter_map(input::Source::modified)
            .min()
    }

    /// Whether some rank has only totals, and no single calls to stream.
    pub fn is_summary(&self) -> bool {
        self.ranks.iter().any(Rank::is_summary)
    }

    /// Refuses a summary on behalf of `what`, which needs single calls.
    pub(crate) fn require_calls(&self, what: &str) -> Result<()> {
        if self.is_summary() {
            let label = &self.label;
            return Err(Error::usage(format!(
                "{what} needs single calls, but {label} is a summary that has only their totals"
            )));
        }
        Ok(())
    }

    /// Whether `--include` and `--exclude` let a region be shown. They never change a number.
    pub(crate) fn shows(&self, region: u32) -> bool {
        self.hidden.get(region as usize) != Some(&true)
    }

    pub(crate) fn show_only(&mut self, shows: impl Fn(&str) -> bool) {
        self.hidden = self
            .regions
            .iter()
            .map(|region| !shows(&region.name))
            .collect();
    }

    pub(crate) fn retain_ranks(&mut self, keeps: impl Fn(u32) -> bool) {
        self.ranks.retain(|rank| keeps(rank.id));
    }

    /// Shows the progress of one pass over the calls, until the result is dropped.
    pub(crate) fn progress(&self, activity: &'static str) -> Progress {
        Progress::start(activity, self.call_count())
    }

    /// Runs `work` on the ranks in parallel, and hands the results to `gather` in rank order.
    /// Only a few results are held at a time.
    pub(crate) fn for_each_rank<'a, T: Send>(
        &'a self,
        work: impl Fn(&'a Rank) -> Result<T> + Sync,
        mut gather: impl FnMut(&'a Rank, T) -> Result<()>,
    ) -> Result<()> {
        let _progress = self.progress("reading");
        for batch in self.ranks.chunks(RANKS_AT_ONCE) {
            let results: Vec<_> = batch.par_iter().map(&work).collect();
            for (rank, result) in batch.iter().zip(results) {
                gather(rank, result?)?;
            }
        }
        Ok(())
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if self.prints_warnings {
            self.warnings()
                .iter()
                .for_each(|warning| crate::output::warn(warning));
        }
    }
}

/// The smallest range around all of `spans` but those that are `0..0`, which stands for none.
pub(crate) fn hull(spans: impl IntoIterator<Item = Range<i64>>) -> Range<i64> {
    let spans = spans.into_iter().filter(|span| *span != (0..0));
    spans
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or(0..0)
}
