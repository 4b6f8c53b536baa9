//! What is kept of one thread's MPI calls, apart from their messages.

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RegionId};

use super::events::Spot;
use super::moved::Moved;

#[derive(Default)]
pub(super) struct ThreadCalls {
    /// By [`Spot`].
    pub spots: Vec<SpotSums>,
    places: FxHashMap<(NodeId, Option<u64>), Spot>,
    pub moved: Moved,
    /// The region and the end of its `MPI_Init`.
    pub init: Option<(RegionId, i64)>,
    /// When its work ended: at `MPI_Finalize`, or else at its last event.
    pub end: i64,
}

pub(super) struct SpotSums {
    /// In the thread's own tree.
    pub node: NodeId,
    pub address: Option<u64>,
    /// The time of the calls that say what they moved, and of the polls that led up to those.
    pub recorded_ns: i64,
}

impl ThreadCalls {
    pub(super) fn spot(&mut self, node: NodeId, address: Option<u64>) -> Spot {
        *self.places.entry((node, address)).or_insert_with(|| {
            self.spots.push(SpotSums {
                node,
                address,
                recorded_ns: 0,
            });
            Spot(self.spots.len() as u32 - 1)
        })
    }

    pub(super) fn record(&mut self, spot: Spot, ns: i64) {
        let sum = &mut self.spots[spot.0 as usize].recorded_ns;
        *sum = sum.saturating_add(ns);
    }
}
