//! What a digest learns from an MPI call and its side data together.
//!
//! A site's total needs the call's duration, which no record has. Looking at every exit would slow
//! all other calls down. But MPI calls do not nest, so the duration is what the call's node has
//! gained by the time that the next one begins.

use std::collections::BTreeMap;

use crate::ids::NodeId;
use crate::side::{Awaited, CallSite, Caller, Message, Polls, Record, Side, Totals, add_total};
use crate::tree::{Nesting, Stats};

/// Folded polls reach the log several times in this long.
const STILL_POLLING_NS: i64 = 1_000_000_000;

#[derive(Debug, Default)]
pub(super) struct MpiCalls {
    latest: Option<Latest>,
    /// What the latest call waits for, while it is open.
    awaited: Vec<Awaited>,
    /// What the latest run of empty polls was looking for.
    polled: Vec<Awaited>,
    /// When the latest call ended, if it was one of folded polls.
    polled_until: Option<i64>,
    /// By region, how many more calls the tree counts than the log holds.
    pub(super) folded: BTreeMap<u32, u64>,
}

#[derive(Debug)]
struct Latest {
    start: i64,
    node: NodeId,
    /// Those of its node, without it.
    before: Stats,
    site: CallSite,
    polls: Option<Polls>,
    has_message: bool,
}

impl MpiCalls {
    /// Takes any record. `nesting` has followed its thread up to it.
    pub(super) fn follow(
        &mut self,
        record: Record<'_>,
        nesting: &mut Nesting,
        totals: &mut Totals,
    ) {
        if record.kind == Caller::KIND {
            self.settle(nesting, totals);
            let call = nesting.open_calls().last();
            self.latest = Caller::decode(record)
                .zip(call)
                .map(|(caller, call)| Latest {
                    start: call.start,
                    node: call.node,
                    before: nesting.tree().nodes()[call.node.index()].stats,
                    site: caller.site(),
                    polls: None,
                    has_message: false,
                });
        }
        let Some(latest) = self.latest.as_mut().filter(|it| it.start == record.time) else {
            return;
        };
        match record.kind {
            Message::KIND => {
                Message::decode(record)
                    .iter()
                    .for_each(|it| latest.site.count(it));
                latest.has_message = true;
            }
            Polls::KIND => latest.polls = Polls::decode(record),
            Awaited::KIND if self.awaited.try_reserve(1).is_ok() => {
                self.awaited.extend(Awaited::decode(record));
            }
            _ => {}
        }
    }

    /// What the thread is waiting for at `time`, in an open call or by polling.
    pub(super) fn awaited_at(&self, time: i64) -> &[Awaited] {
        let is_polling = |until: i64| time.saturating_sub(until) < STILL_POLLING_NS;
        match self.latest {
            Some(_) => &self.awaited,
            None if self.polled_until.is_some_and(is_polling) => &self.polled,
            None => &[],
        }
    }

    /// Adds the latest call to its site, if it has ended.
    pub(super) fn settle(&mut self, nesting: &mut Nesting, totals: &mut Totals) {
        let has_ended = |latest: &mut Latest| {
            let mut open = nesting.open_calls().iter().rev();
            open.find(|call| call.start <= latest.start)
                .is_none_or(|call| call.start != latest.start)
        };
        let Some(mut latest) = self.latest.take_if(has_ended) else {
            return;
        };
        let node = nesting.tree().nodes()[latest.node.index()];
        let was_looking =
            self.awaited.first().is_some_and(|it| it.is_polled) && !latest.has_message;
        if was_looking && self.polled.try_reserve(self.awaited.len()).is_ok() {
            self.polled.extend(&self.awaited);
        } else if latest.polls.is_none() {
            self.polled.clear();
        }
        self.awaited.clear();
        self.polled_until = latest.polls.map(|_| node.stats.last_end);
        // Its exit was lost.
        if node.stats.calls <= latest.before.calls {
            return;
        }
        latest.site.calls = 1;
        latest.site.total_ns = node.stats.total_ns.saturating_sub(latest.before.total_ns);
        if let Some(polls) = latest.polls {
            latest.site.calls = polls.count.into();
            nesting.unfold(
                latest.node,
                &latest.before,
                polls.count,
                polls.min_ns..=polls.max_ns,
            );
            *self.folded.entry(node.region).or_default() += latest.site.calls - 1;
        }
        add_total(&mut totals.sites, &latest.site);
    }
}
