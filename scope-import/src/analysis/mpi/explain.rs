//! Puts the times, the traffic and the waits of a run together.

use rustc_hash::FxHashMap;
use scope_trace::Message;
use scope_trace::ids::RankId;

use super::events::{MessageReader, OUTSIDE};
use super::matching::{self, Match};
use super::model::{MpiUse, Traffic, Transfer};
use super::time;
use super::waits::Waits;
use crate::analysis::numbers::Numbers;
use crate::analysis::pass;
use crate::error::Result;
use crate::run::{Rank, Run};

/// `None` if the run was not recorded with the MPI wrappers. `messages` has been through the pass
/// that gave `numbers`.
pub(crate) fn explain(
    numbers: &Numbers,
    messages: Option<MessageReader>,
) -> Result<Option<MpiUse>> {
    let Numbers { run, profile, .. } = *numbers;
    let is_wrapped = |rank: &Rank| {
        rank.metadata.contains_key("mpi_size")
            || rank.has::<Message>()
            || !rank.totals.traffic.is_empty()
    };
    if !run.ranks().iter().any(is_wrapped) {
        return Ok(None);
    }
    let uncertainties: FxHashMap<_, _> = run.ranks().iter().map(clock_uncertainty).collect();
    let mut analysis = MpiUse {
        ranks: time::by_rank(run, profile),
        traffic: run.ranks().iter().flat_map(traffic).collect(),
        clock_uncertainty_ns: uncertainties.values().copied().max().unwrap_or(0),
        ..MpiUse::default()
    };
    let Some(events) = messages.map(MessageReader::into_events) else {
        return Ok(Some(analysis));
    };

    let mut waits = Waits::default();
    analysis.unmatched = matching::join(events, |found| {
        let (cause, waiter) = (found.cause.call, found.waiter.call);
        let slack = uncertainties[&cause.rank].saturating_add(uncertainties[&waiter.rank]);
        if found.is_message()
            && waiter.end.saturating_add(slack) < cause.start
            && ends_in_window(run, found)
        {
            analysis.arrived_early += 1;
            return Ok(());
        }
        waits.add(found)
    })?;
    (analysis.waits, analysis.wait_share) = waits.by_path(numbers)?;
    Ok(Some(analysis))
}

/// Hands `visit` every message whose two sides are in the run, in no order of time.
pub(crate) fn transfers(run: &Run, mut visit: impl FnMut(&Transfer) -> Result<()>) -> Result<()> {
    let Some(messages) = MessageReader::new(run) else {
        return Ok(());
    };
    pass::read(run, &messages, drop)?;
    let each = |found: &Match| {
        if !found.is_message() || found.cause.node == OUTSIDE || !ends_in_window(run, found) {
            return Ok(());
        }
        visit(&Transfer {
            send: found.cause.call,
            receive: found.waiter.call,
            tag: found.cause.channel.tag(),
            bytes: found.cause.bytes,
        })
    };
    matching::join(messages.into_events(), each).map(drop)
}

/// Whether the end of the waiting call is its true one.
fn ends_in_window(run: &Run, Match { waiter, .. }: &Match) -> bool {
    let clip = run
        .find_rank(waiter.call.rank)
        .and_then(|rank| rank.clip.as_ref());
    waiter.node != OUTSIDE && !clip.is_some_and(|clip| clip.may_cut_at(waiter.call.end))
}

fn clock_uncertainty(rank: &Rank) -> (RankId, i64) {
    let measured = rank.clock_offsets.iter().map(|o| o.uncertainty_ns);
    (rank.id(), measured.fold(0, i64::max))
}

fn traffic(rank: &Rank) -> Vec<Traffic> {
    let known = rank.totals.traffic.iter().filter_map(|sent| {
        Some(Traffic {
            from: rank.id(),
            to: RankId(sent.peer.try_into().ok()?),
            count: sent.count,
            bytes: sent.bytes,
        })
    });
    let mut traffic: Vec<_> = known.collect();
    traffic.sort_unstable_by_key(|sent| sent.to);
    traffic
}
