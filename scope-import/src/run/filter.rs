//! Which ranks and regions of a run to look at.

use std::ops::RangeInclusive;

use regex_lite::Regex;

/// An empty list leaves nothing out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    pub include: Vec<Regex>,
    pub exclude: Vec<Regex>,
    pub ranks: Vec<RangeInclusive<u32>>,
}

impl Filter {
    pub(super) fn keeps_rank(&self, id: u32) -> bool {
        self.ranks.iter().any(|range| range.contains(&id))
    }

    pub(crate) fn names_regions(&self) -> bool {
        !(self.include.is_empty() && self.exclude.is_empty())
    }

    pub(super) fn shows(&self, name: &str) -> bool {
        let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(name));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}
