//! One run, reduced to one counter's figure for each region.

use std::collections::BTreeMap;

use scope_trace::ids::RegionId;
use scope_trace::table::Across;

use crate::analysis::counters::{Count, Counters};
use crate::analysis::profile::Profile;
use crate::run::Run;

/// What one counter counted in each region, on each rank.
#[derive(Default)]
pub(super) struct RegionCounts {
    total: BTreeMap<RegionId, Vec<(usize, Count)>>,
    own: BTreeMap<RegionId, Vec<(usize, Count)>>,
    ranks: usize,
    across: Across,
}

impl RegionCounts {
    pub(super) fn of(run: &Run, profile: &Profile, name: &str, across: Across) -> Self {
        let counters = Counters::new(run, profile);
        let mut counts = Self {
            ranks: run.ranks().len(),
            across,
            ..Self::default()
        };
        let Some(at) = counters.place_of(name) else {
            return counts;
        };
        for rank in 0..counts.ranks {
            for (region, pairs) in counters.regions_of(rank..rank + 1) {
                counts
                    .total
                    .entry(region)
                    .or_default()
                    .push((rank, pairs[at].total));
                counts
                    .own
                    .entry(region)
                    .or_default()
                    .push((rank, pairs[at].own));
            }
        }
        counts
    }

    fn side(&self, is_total: bool) -> &BTreeMap<RegionId, Vec<(usize, Count)>> {
        if is_total { &self.total } else { &self.own }
    }

    /// Nothing for a region of which no call was counted.
    pub(super) fn value(&self, region: RegionId, is_total: bool) -> Option<f64> {
        self.combine(self.side(is_total).get(&region)?.iter())
    }

    /// The sum of the own counts of the regions that are wanted.
    pub(super) fn together(&self, is_wanted: impl Fn(RegionId) -> bool) -> Option<f64> {
        let wanted = self.own.iter().filter(|it| is_wanted(*it.0));
        self.combine(wanted.flat_map(|it| it.1))
    }

    /// The regions that lack the counts of some calls.
    pub(super) fn short(&self, is_total: bool) -> impl Iterator<Item = RegionId> {
        let regions = self.side(is_total).iter();
        regions
            .filter_map(|(&region, ranks)| ranks.iter().any(|it| it.1.is_short).then_some(region))
    }

    fn combine<'a>(&self, counts: impl Iterator<Item = &'a (usize, Count)>) -> Option<f64> {
        let mut by_rank = BTreeMap::<usize, f64>::new();
        for (rank, sum) in counts.filter_map(|&(rank, count)| Some((rank, count.sum?))) {
            *by_rank.entry(rank).or_default() += sum as f64;
        }
        (!by_rank.is_empty()).then(|| self.across.of(by_rank.into_values(), self.ranks))
    }
}
