//! How often async functions were invoked, and for how long.

use std::collections::BTreeMap;

use scope_trace::Invocations;
use scope_trace::ids::RegionId;

use crate::run::Run;

/// The futures of each region, summed over ranks.
pub(crate) fn futures(run: &Run) -> BTreeMap<RegionId, Invocations> {
    let mut sums = BTreeMap::<RegionId, Invocations>::new();
    for futures in run.ranks().iter().flat_map(|rank| &rank.totals.invocations) {
        let sum = sums.entry(RegionId(futures.region)).or_default();
        sum.count = sum.count.saturating_add(futures.count);
        sum.cancelled = sum.cancelled.saturating_add(futures.cancelled);
        sum.wall_ns = sum.wall_ns.saturating_add(futures.wall_ns);
    }
    sums.retain(|&region, sum| run.shows(region) && sum.count > 0);
    sums
}
