//! A run: its tables, and the ranks that know where their calls are.
//!
//! The public methods take a region as a plain number, and each has a twin with a typed id for us.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use rayon::prelude::*;
use scope_trace::ids::{RankId, RegionId};
use scope_trace::{Location, RegionInfo};

use super::filter::Filter;
use super::lists::rank_list;
use super::window::Window;
use crate::error::{Error, Result};
use crate::input::symbols::{self, Names};
use crate::input::{self, RANKS_AT_ONCE, Rank, Thread, hull};
use crate::progress::Progress;

/// What a run says of its nesting once it [infers parents](Run::infer_parents).
pub(crate) const INFERRED: &str = "inferred: a thread's calls that have no parent are under the main \
    thread's call that contains them in time";

/// All the ranks of one execution of a program.
///
/// Times are nanoseconds on the clock of the first rank, to which the others are aligned.
///
/// ```
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))?;
/// let run = scope_import::Run::open(["cloverleaf/base"])?;
/// assert_eq!(run.ranks().len(), 4);
/// println!("{} calls in {} ns", run.call_count(), run.wall_ns());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Run {
    pub(super) regions: Vec<RegionInfo>,
    pub(super) ranks: Vec<Rank>,
    pub(crate) label: String,
    pub(crate) metadata: BTreeMap<String, String>,
    /// The time that an input profile counts from, which can be before its first call.
    pub(crate) origin: Option<i64>,
    /// What was found while opening. The warnings that follow from the model are not here.
    pub(crate) notes: Vec<String>,
    /// The HDF5 files among the inputs.
    pub(crate) profiles: Vec<PathBuf>,
    pub(crate) journals: input::Journals,
    pub(crate) filter: Filter,
    /// Whether a thread's calls that have no parent go under the main thread's that contain them.
    pub(crate) infers_parents: bool,
    /// The same run with the ranks that the filter drops, if they are needed to explain MPI.
    pub(crate) whole_job: Option<Box<Self>>,
    pub(super) window: Option<Window>,
    pub(super) names: OnceLock<Names>,
    /// Where the stand-ins for open calls begin in `regions`, and the region of each.
    pub(super) first_stand_in: usize,
    pub(super) stood_for: Vec<RegionId>,
    /// By region, whether a filter hides it. Empty without a filter.
    hidden: Vec<bool>,
}

impl Run {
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

    pub(crate) fn find_rank(&self, id: RankId) -> Option<&Rank> {
        let index = self.ranks.binary_search_by_key(&id, Rank::id);
        Some(&self.ranks[index.ok()?])
    }

    /// The table behind every region index, in order of first appearance. The calls that had not
    /// ended have regions of their own at its end, named like `solve (open)`.
    pub fn regions(&self) -> &[RegionInfo] {
        &self.regions
    }

    /// The name of a region.
    pub fn name(&self, region: u32) -> &str {
        self.name_of(RegionId(region))
    }

    /// The first place that uses a region's name.
    pub fn location(&self, region: u32) -> Option<&Location> {
        self.location_of(RegionId(region))
    }

    /// The index of the region that has this name.
    pub fn find_region(&self, name: &str) -> Option<u32> {
        Some(self.region_named(name)?.0)
    }

    pub(crate) fn region_ids(&self) -> impl Iterator<Item = RegionId> + use<> {
        (0..self.regions.len()).map(RegionId::at)
    }

    pub(crate) fn region(&self, region: RegionId) -> &RegionInfo {
        &self.regions[region.index()]
    }

    pub(crate) fn name_of(&self, region: RegionId) -> &str {
        &self.region(region).name
    }

    /// What people are shown: the name, with a mark if the region was throttled.
    pub(crate) fn title_of(&self, region: RegionId) -> Cow<'_, str> {
        self.region(region).title()
    }

    /// The title of `region` if that has a mark, or else `name`, which is how the steps know it.
    pub(crate) fn title_or<'a>(&'a self, region: Option<RegionId>, name: &'a str) -> Cow<'a, str> {
        let throttled = region.filter(|&it| self.region(it).is_throttled);
        throttled.map_or(name.into(), |it| self.title_of(it))
    }

    /// The regions whose later calls were not recorded, on some rank.
    pub(crate) fn throttled(&self) -> impl Iterator<Item = RegionId> {
        (self.region_ids()).filter(|&region| self.region(region).is_throttled)
    }

    pub(crate) fn location_of(&self, region: RegionId) -> Option<&Location> {
        self.region(region).locations.first()
    }

    pub(crate) fn region_named(&self, name: &str) -> Option<RegionId> {
        self.region_ids()
            .find(|&region| self.name_of(region) == name)
    }

    /// From the start of the first call to the end of the last. Empty if there are none.
    /// A sampled run also spans all the time that it was sampled.
    /// For a profile that was imported with a window, it is that window.
    pub fn span(&self) -> Range<i64> {
        let window = self.window.iter().map(|window| window.span.clone());
        hull(self.ranks.iter().map(Rank::span).chain(window))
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

    /// Whether some thread has a call, be it open.
    pub(crate) fn has_calls_to_show(&self) -> bool {
        let mut threads = self.ranks.iter().flat_map(|rank| &rank.threads);
        threads.any(|thread| thread.walked_calls() > 0)
    }

    /// How many samples it has.
    pub(crate) fn sample_count(&self) -> u64 {
        let counts = self.ranks.iter().map(Rank::sample_count);
        counts.fold(0, u64::saturating_add)
    }

    /// How many more found no room in the program, whatever the window.
    pub(crate) fn lost_samples(&self) -> u64 {
        let samplers = self.ranks.iter().filter_map(Rank::sampler);
        samplers.map(|it| it.lost).fold(0, u64::saturating_add)
    }

    /// Whether sampling saw any of its threads. They may have slept, and left no sample.
    pub(crate) fn is_sampled(&self) -> bool {
        let mut threads = self.ranks.iter().flat_map(|rank| &rank.threads);
        threads.any(Thread::is_sampled)
    }

    /// Whether it has neither calls nor a sampled thread.
    pub(crate) fn is_empty(&self) -> bool {
        self.call_count() == 0 && !self.is_sampled()
    }

    /// How many calls were made but could not be recorded.
    pub fn dropped(&self) -> u64 {
        self.ranks
            .iter()
            .map(|rank| rank.dropped)
            .fold(0, u64::saturating_add)
    }

    /// The functions and lines of its addresses. The first call looks them up in parallel, so it
    /// must not come from inside a parallel pass.
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| symbols::look_up(&self.ranks))
    }

    /// The same run with all its ranks, if it lacks some and those were opened too.
    pub(crate) fn whole_job(&self) -> Option<&Self> {
        self.whole_job.as_deref()
    }

    /// How many ranks the job had, if it said so.
    pub(crate) fn size(&self) -> Option<u32> {
        self.metadata.get(scope_trace::job::MPI_SIZE)?.parse().ok()
    }

    /// What it is, if it is known to lack calls that were recorded.
    pub(crate) fn incompleteness(&self) -> Option<&str> {
        self.metadata.get(input::INCOMPLETE).map(String::as_str)
    }

    /// Whether it had to do without the threads, ending and dropped calls that a file told of.
    pub(crate) fn lost_extras(&self) -> bool {
        self.incompleteness() == Some(input::WITHOUT_EXTRAS)
    }

    /// Its window in words, if it is not the whole of a run.
    pub(crate) fn window(&self) -> Option<&str> {
        Some(&self.window.as_ref()?.description)
    }

    /// The part of its metadata that records the window.
    pub(crate) fn window_metadata(&self) -> impl Iterator<Item = (String, String)> {
        self.window.iter().flat_map(Window::metadata)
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

    /// Refuses a run that was not sampled on behalf of `what`.
    pub(crate) fn require_samples(&self, what: &str) -> Result<()> {
        if self.is_sampled() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{what} needs samples, but {} has none; run the program with SCOPE_SAMPLE=1",
            self.label
        )))
    }

    /// Refuses a run that did not count `name` on any rank.
    pub(crate) fn require_counter(&self, name: &str) -> Result<()> {
        if self
            .ranks
            .iter()
            .flat_map(Rank::counters)
            .any(|it| it == name)
        {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{} did not count {name}; run the program with SCOPE_COUNTERS={name}",
            self.label
        )))
    }

    /// Whether `--include` and `--exclude` let a region be shown. They never change a number.
    pub(crate) fn shows(&self, region: RegionId) -> bool {
        self.hidden.get(region.index()) != Some(&true)
    }

    /// Drops the ranks and hides the regions that `filter` does not want. Something must be left.
    pub(crate) fn apply(&mut self, filter: Filter) -> Result<()> {
        let label = &self.label;
        if !filter.ranks.is_empty() {
            let present = rank_list(self.ranks.iter().map(|rank| rank.id));
            self.ranks.retain(|rank| filter.keeps_rank(rank.id));
            if self.ranks.is_empty() {
                return Err(Error::usage(format!(
                    "--ranks matches nothing: {label} has {present}"
                )));
            }
        }
        if filter.names_regions() {
            self.hidden = self
                .regions
                .iter()
                .map(|region| !filter.shows(&region.name))
                .collect();
            for (index, &region) in (self.first_stand_in..).zip(&self.stood_for) {
                self.hidden[index] = self.hidden[region.index()];
            }
            // In a sampled run, it may be meant for functions.
            if !self.hidden.contains(&false) && !self.is_sampled() {
                return Err(Error::usage(format!(
                    "the filter matches no region of {label}"
                )));
            }
        }
        self.filter = filter;
        Ok(())
    }

    /// From now on, calls that have no parent go under the main thread's that contain them in time.
    pub(crate) fn infer_parents(&mut self) -> Result<()> {
        self.require_calls("--threads nested")?;
        self.infers_parents = true;
        Ok(())
    }

    /// Makes it a run of calls alone.
    pub(crate) fn forget_samples(&mut self) {
        self.ranks.iter_mut().for_each(Rank::forget_samples);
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
