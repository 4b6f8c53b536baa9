//! Which regions are OpenMP's.

use rustc_hash::FxHashMap;
use scope_trace::ids::RegionId;
use scope_trace::openmp::Construct;

use crate::run::Run;

/// By region, its construct and the region that stands for that in the figures. For a thread's
/// share that is its parallel region, and for an open call the region of completed ones.
pub(super) struct Constructs(Vec<Option<(Construct, RegionId)>>);

impl Constructs {
    /// Nothing, if the run has no parallel region.
    pub(super) fn of(run: &Run) -> Option<Self> {
        let read = |region| {
            let region = run.recorded_region(region);
            Construct::of(run.name_of(region)).map(|(construct, place)| (construct, place, region))
        };
        let parallel = (run.region_ids().filter_map(read))
            .filter(|it| it.0 == Construct::Parallel)
            .map(|(_, place, region)| (place, region));
        let by_place = FxHashMap::from_iter(parallel);
        let construct = |region| match read(region)? {
            (Construct::Work, place, _) => Some((Construct::Work, *by_place.get(place)?)),
            (construct, _, region) => Some((construct, region)),
        };
        (!by_place.is_empty()).then(|| Self(run.region_ids().map(construct).collect()))
    }

    #[inline]
    pub(super) fn get(&self, region: RegionId) -> Option<(Construct, RegionId)> {
        self.0[region.index()]
    }
}
