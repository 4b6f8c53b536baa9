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

    pub(crate) fn shows(&self, name: &str) -> bool {
        self.shows_any(&[name])
    }

    /// For what goes by several names: one of them must be included, and none excluded.
    pub(crate) fn shows_any(&self, names: &[&str]) -> bool {
        let is_match = |pattern: &Regex| names.iter().any(|name| pattern.is_match(name));
        let matches = |patterns: &[Regex]| patterns.iter().any(is_match);
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}
