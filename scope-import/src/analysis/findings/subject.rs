//! The run under examination, and the questions and wording that several rules share.

use scope_trace::Location;
use scope_trace::ids::{NodeId, RankId, RegionId};
use scope_trace::table::units::mean_count;

use super::finding::{Finding, Rule, shown};
use crate::analysis::numbers::{Numbers, Row, Time};
use crate::analysis::profile::{Profile, Spent};
use crate::run::Run;

/// Only this many of a path's regions are named.
const NAMED_CALLERS: usize = 4;

pub struct Subject<'a> {
    pub run: &'a Run,
    pub profile: &'a Profile,
    pub numbers: Numbers<'a>,
    /// The regions that the filter lets through, by own time, the largest first.
    pub regions: Vec<Row>,
    /// The thread time inside any region.
    pub recorded_ns: f64,
    /// By node.
    pub spent: Vec<Spent>,
}

impl<'a> Subject<'a> {
    pub fn new(run: &'a Run, profile: &'a Profile) -> Self {
        let numbers = Numbers::new(run, profile);
        let mut regions = numbers.regions();
        let recorded_ns = regions.iter().map(|row| row.own.thread_ns).sum();
        regions.retain(|row| run.shows(row.key));
        regions.sort_by(|a, b| b.own.ns.total_cmp(&a.own.ns));
        Self {
            run,
            profile,
            numbers,
            regions,
            recorded_ns,
            spent: profile.spent(),
        }
    }

    pub fn ranks(&self) -> usize {
        self.run.ranks().len()
    }

    pub fn row(&self, region: RegionId) -> Option<&Row> {
        self.regions.iter().find(|row| row.key == region)
    }

    /// What follows a mean over ranks in a sentence.
    pub fn per_rank(&self) -> &'static str {
        if self.ranks() > 1 { " per rank" } else { "" }
    }

    /// What follows the time of a team in a sentence.
    pub fn of_team(&self, team: usize) -> String {
        if self.numbers.is_threaded() {
            format!(" ({})", shown(&self.numbers.caption(team)))
        } else {
            self.per_rank().to_owned()
        }
    }

    /// What follows a row's time in a sentence.
    pub fn of_time(&self, time: &Time) -> String {
        match self.numbers.caption_of_time(time) {
            _ if time.crew == 0 => self.of_team(time.team),
            caption if caption.is_empty() => caption,
            caption => format!(" ({})", shown(&caption)),
        }
    }

    /// Whether a region is a wait for other threads, and so no work.
    pub fn is_wait(&self, region: RegionId) -> bool {
        let region = self.run.recorded_region(region);
        scope_trace::is_wait(self.run.name_of(region))
    }

    /// A row's own time, summed over ranks and threads.
    pub fn own_sum(&self, row: &Row) -> f64 {
        row.own.thread_ns * self.ranks() as f64
    }

    /// What to call an own time in which a rank's threads are added up.
    pub fn summed_own_time(&self) -> &'static str {
        if self.numbers.is_threaded() {
            "own thread time"
        } else {
            "own time"
        }
    }

    /// Such as `12 calls per rank`.
    pub fn calls(&self, row: &Row) -> String {
        let plural = if row.calls == 1.0 { "" } else { "s" };
        format!("{} call{plural}{}", mean_count(row.calls), self.per_rank())
    }

    /// What says in a sentence which rank is meant, if there is a choice.
    pub fn on_rank(&self, rank: RankId) -> String {
        if self.ranks() > 1 {
            format!(" on rank {rank}")
        } else {
            String::new()
        }
    }

    pub fn quoted(&self, region: RegionId) -> String {
        format!("`{}`", shown(&self.run.title_of(region)))
    }

    /// The call path on which a region has the most own time.
    pub fn costliest_path(&self, region: RegionId) -> Option<NodeId> {
        let paths = self.profile.node_ids();
        let paths = paths.filter(|&node| self.profile.node(node).region() == region);
        paths.max_by_key(|node| self.spent[node.index()].own_thread_ns)
    }

    /// The regions of a call path, innermost first.
    pub fn outwards(&self, node: NodeId) -> impl Iterator<Item = RegionId> {
        self.profile.outwards(node).map(|node| node.region())
    }

    /// Such as `step > advection`, from regions that come innermost first.
    pub fn chain(&self, outwards: impl Iterator<Item = RegionId>) -> String {
        let regions = outwards.take(NAMED_CALLERS + 1);
        let mut names = Vec::from_iter(regions.map(|region| shown(&self.run.title_of(region))));
        if let Some(outermost) = names.get_mut(NAMED_CALLERS) {
            *outermost = "...".to_owned();
        }
        names.reverse();
        names.join(" > ")
    }

    /// The innermost location on a call path.
    pub fn location(&self, node: NodeId) -> Option<Location> {
        self.outwards(node)
            .find_map(|region| self.run.location_of(region))
            .cloned()
    }

    /// A finding that points at a region's costliest path.
    pub fn finding(
        &self,
        rule: Rule,
        region: Option<RegionId>,
        headline: String,
        evidence: String,
    ) -> Finding {
        let node = region.and_then(|region| self.costliest_path(region));
        Finding {
            rule,
            headline,
            evidence,
            advice: rule.advice,
            region,
            node,
            location: node.and_then(|node| self.location(node)),
            rank: None,
            step: None,
        }
    }
}
