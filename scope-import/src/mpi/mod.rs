//! Explains a run's MPI traffic and waits.
//!
//! The two sides of a message lie in different files, and a run can have more of either than fit
//! in memory or can be open at once. So [`events`] reads each rank once and sorts what it finds on
//! disk, and [`matching`] then meets the sides in order.

mod events;
mod matching;
mod model;
mod section;
mod sorter;
mod time;
mod waits;

pub use model::*;
pub(crate) use section::section;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::{Profile, Rank, Run};
use events::Events;
use matching::Match;
use waits::Waits;

/// `None` if the run was not recorded with the MPI wrappers.
pub(crate) fn analyse(run: &Run, profile: &Profile) -> Result<Option<Analysis>> {
    let is_wrapped = |rank: &Rank| {
        rank.metadata.contains_key("mpi_size") || rank.has_messages() || !rank.traffic.is_empty()
    };
    if !run.ranks().iter().any(is_wrapped) {
        return Ok(None);
    }
    let uncertainties: FxHashMap<_, _> = run.ranks().iter().map(clock_uncertainty).collect();
    let mut analysis = Analysis {
        ranks: time::by_rank(run, profile),
        traffic: run.ranks().iter().flat_map(traffic).collect(),
        clock_uncertainty_ns: uncertainties.values().copied().max().unwrap_or(0),
        ..Analysis::default()
    };
    let Some((events, paths)) = Events::read(run)? else {
        return Ok(Some(analysis));
    };

    let mut waits = Waits::default();
    analysis.unmatched = matching::join(events, |found| {
        let (cause, waiter) = (found.cause.call, found.waiter.call);
        let slack = uncertainties[&cause.rank].saturating_add(uncertainties[&waiter.rank]);
        if found.is_message() && waiter.end.saturating_add(slack) < cause.start {
            analysis.arrived_early += 1;
            return Ok(());
        }
        waits.add(found)
    })?;
    analysis.waits = waits.by_path(run, &paths)?;
    Ok(Some(analysis))
}

/// Hands `visit` every message whose two sides are in the run, in no order of time.
pub(crate) fn transfers(run: &Run, mut visit: impl FnMut(&Transfer) -> Result<()>) -> Result<()> {
    let Some((events, _)) = Events::read(run)? else {
        return Ok(());
    };
    let each = |found: &Match| {
        if !found.is_message() {
            return Ok(());
        }
        visit(&Transfer {
            send: found.cause.call,
            receive: found.waiter.call,
            tag: found.cause.channel.tag(),
            bytes: found.cause.bytes,
        })
    };
    matching::join(events, each).map(drop)
}

fn clock_uncertainty(rank: &Rank) -> (u32, i64) {
    let measured = rank.clock_offsets.iter().map(|o| o.uncertainty_ns);
    (rank.id, measured.fold(0, i64::max))
}

fn traffic(rank: &Rank) -> Vec<Traffic> {
    let known = rank.traffic.iter().filter_map(|sent| {
        Some(Traffic {
            from: rank.id,
            to: u32::try_from(sent.peer).ok()?,
            count: sent.count,
            bytes: sent.bytes,
        })
    });
    let mut traffic: Vec<_> = known.collect();
    traffic.sort_unstable_by_key(|sent| sent.to);
    traffic
}

/// Time in such a region is mostly spent waiting for another rank, so it is an effect and no cause.
pub(crate) fn is_mpi(name: &str) -> bool {
    name.get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("mpi_"))
}
