//! The run under examination, and the questions that several rules ask of it.

use scope_trace::Location;
use scope_trace::tree::Stats;

use super::finding::{Finding, Rule, shown};
use crate::analysis::profile::Profile;
use crate::run::Run;

/// Only this many of a path's callers are named.
const NAMED_CALLERS: usize = 4;

pub struct Subject<'a> {
    pub run: &'a Run,
    pub profile: &'a Profile,
    /// The regions that the filter lets through, by own time, the largest first.
    pub regions: Vec<(u32, Stats)>,
    /// The time inside any region, summed over ranks and threads.
    recorded: f64,
}

impl<'a> Subject<'a> {
    pub fn new(run: &'a Run, profile: &'a Profile) -> Self {
        let mut regions = profile.regions();
        let recorded = regions
            .iter()
            .map(|(_, stats)| stats.exclusive_ns as f64)
            .sum();
        regions.retain(|&(region, _)| run.shows(region));
        regions.sort_by_key(|(_, stats)| std::cmp::Reverse(stats.exclusive_ns));
        Self {
            run,
            profile,
            regions,
            recorded,
        }
    }

    pub fn ranks(&self) -> usize {
        self.run.ranks().len()
    }

    /// A sum over ranks as a mean.
    pub fn per_rank(&self, sum: i64) -> f64 {
        sum as f64 / self.ranks().max(1) as f64
    }

    /// As [`per_rank`](Self::per_rank), in whole nanoseconds.
    pub fn mean(&self, sum: i64) -> i64 {
        self.per_rank(sum).round() as i64
    }

    /// The time inside any region, as a mean over ranks.
    pub fn recorded_per_rank(&self) -> f64 {
        self.recorded / self.ranks().max(1) as f64
    }

    /// The length of the run. A profile that has totals only lasted at least as long as they.
    pub fn wall_ns(&self) -> i64 {
        match self.run.wall_ns() {
            0 => self.mean(self.recorded as i64),
            wall => wall,
        }
    }

    /// What shares are shares of, per rank, and its name. Threads can add up to more than the run.
    pub fn whole(&self) -> (f64, &'static str) {
        match (self.wall_ns() as f64, self.recorded_per_rank()) {
            (wall, recorded) if recorded > wall + 1.0 => (recorded, "all threads' time"),
            (wall, _) => (wall, "the run"),
        }
    }

    /// What follows a mean in a sentence.
    pub fn per_rank_suffix(&self) -> &'static str {
        if self.ranks() > 1 { " per rank" } else { "" }
    }

    /// What says in a sentence which rank is meant, if there is a choice.
    pub fn on_rank(&self, rank: u32) -> String {
        if self.ranks() > 1 {
            format!(" on rank {rank}")
        } else {
            String::new()
        }
    }

    pub fn quoted(&self, region: u32) -> String {
        format!("`{}`", shown(self.run.name(region)))
    }

    /// The call path on which a region has the most own time.
    pub fn costliest_path(&self, region: u32) -> Option<u32> {
        let paths = (0..)
            .zip(self.profile.nodes())
            .filter(|(_, node)| node.region == region);
        Some(paths.max_by_key(|(_, node)| node.stats.exclusive_ns)?.0)
    }

    /// The call path with these names, outermost first.
    pub fn path_named(&self, names: &[String]) -> Option<u32> {
        let is_named = |&node: &u32| {
            let regions = self.outwards(node).map(|region| self.run.name(region));
            regions.eq(names.iter().rev().map(String::as_str))
        };
        (0..self.profile.nodes().len() as u32).find(is_named)
    }

    /// The regions of a call path, innermost first.
    pub fn outwards(&self, node: u32) -> impl Iterator<Item = u32> {
        self.profile.outwards(node).map(|node| node.region)
    }

    /// Such as `step > advection`, or `None` at the top level.
    pub fn callers(&self, node: u32) -> Option<String> {
        let callers = self.outwards(node).skip(1).take(NAMED_CALLERS + 1);
        let mut names = Vec::from_iter(callers.map(|region| shown(self.run.name(region))));
        if let Some(outermost) = names.get_mut(NAMED_CALLERS) {
            *outermost = "...".to_owned();
        }
        names.reverse();
        (!names.is_empty()).then(|| names.join(" > "))
    }

    /// The innermost location on a call path.
    pub fn location(&self, node: u32) -> Option<Location> {
        self.outwards(node)
            .find_map(|region| self.run.location(region))
            .cloned()
    }

    /// A finding that points at a region's costliest path.
    pub fn finding(
        &self,
        rule: Rule,
        region: Option<u32>,
        headline: String,
        evidence: String,
    ) -> Finding {
        let node = region.and_then(|region| self.costliest_path(region));
        Finding {
            rule,
            headline,
            evidence,
            region,
            node,
            location: node.and_then(|node| self.location(node)),
            rank: None,
        }
    }
}
