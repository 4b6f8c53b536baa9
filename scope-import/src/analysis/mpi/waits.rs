//! Adds up the time that calls lost to other ranks, and what is left of the time in MPI.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scope_trace::ids::{NodeId, RankId, RegionId};

use super::events::Poll;
use super::holds::{HeldCall, Holds};
use super::model::{Split, Wait, WaitKind};
use super::names::Routine;
use super::parties::Party;
use super::pause::{Manner, Pause, RowIndex};
use super::shown::Shown;
use super::sorter::{Sorter, word};
use crate::error::Result;

/// A loop spins if at least one part in this many of its time is in its polls.
const SPINNING: i64 = 10;

/// The waits of the threads that are shown.
#[derive(Default)]
pub(super) struct Waits {
    places: FxHashMap<(NodeId, WaitKind), RowIndex>,
    rows: Vec<Sum>,
    pub by_site: FxHashMap<(RankId, RegionId, u64), i64>,
    /// By routine, the waits, and the other time of calls with messages that is no transfer.
    not_transfer: FxHashMap<RegionId, (i64, i64)>,
}

struct Sum {
    node: NodeId,
    kind: WaitKind,
    calls: u64,
    by_cause: FxHashMap<RankId, i64>,
    by_root: FxHashMap<RankId, i64>,
    by_thread: FxHashMap<Party, i64>,
}

pub(super) fn add_to(sum: &mut i64, ns: i64) {
    *sum = sum.saturating_add(ns);
}

/// The rank with the most time, and the lowest of several.
pub(super) fn largest(by_rank: &FxHashMap<RankId, i64>) -> (RankId, i64) {
    let ranks = by_rank.iter().map(|(&rank, &ns)| (rank, ns));
    let most = ranks.max_by_key(|&(rank, ns)| (ns, Reverse(rank)));
    most.unwrap_or_default()
}

impl Waits {
    /// Counts every call that was held up, and hands over its pauses.
    pub(super) fn count(
        shown: &Shown,
        (holds, polls): (Holds, Sorter<5>),
        mut visit: impl FnMut(&Pause) -> Result<()>,
    ) -> Result<Self> {
        let (mut waits, mut polls) = (Self::default(), polls.sorted()?);
        // For each hold of a call, the time that each row has in it.
        let mut times = [Vec::<(Option<RowIndex>, i64)>::new(), Vec::new()];
        holds.by_call(|call| {
            let key = [call.party.0.into(), word(call.start)];
            while polls.take_if(|next| next[..2] < key[..])?.is_some() {}
            let mut is_polled = false;
            while let Some(poll) = polls.take_if(|next| next[..2] == key)? {
                waits.add(shown, call, Poll::unpack(poll), &mut times);
                is_polled = true;
            }
            let (spot, start, end) = (call.spot, call.start, call.end);
            if !is_polled {
                waits.add(shown, call, Poll { spot, start, end }, &mut times);
            }
            let Some(routine) = shown.routine(call.party, spot) else {
                return Ok(());
            };
            for (hold, times) in call.holds.iter().zip(&mut times) {
                let Some(hold) = hold else { continue };
                let inside_ns = times.iter().map(|it| it.1).fold(0, i64::saturating_add);
                let spins = inside_ns >= hold.until.saturating_sub(hold.from) / SPINNING;
                for (index, (row, ns)) in times.drain(..).enumerate() {
                    visit(&Pause {
                        party: call.party,
                        cause: hold.cause,
                        from: hold.from,
                        until: hold.until,
                        ns,
                        row,
                        manner: match is_polled {
                            false => Manner::Blocked(routine),
                            true if spins && index == 0 => Manner::Spinning,
                            true => Manner::Aside,
                        },
                    })?;
                }
            }
            Ok(())
        })?;
        Ok(waits)
    }

    /// Counts `piece`, which is all of `call` or one of its polls.
    fn add(
        &mut self,
        shown: &Shown,
        call: &HeldCall,
        piece: Poll,
        times: &mut [Vec<(Option<RowIndex>, i64)>; 2],
    ) {
        let (party, Poll { spot, start, end }) = (call.party, piece);
        let Some(routine) = shown.routine(party, spot) else {
            return;
        };
        let (place, rank) = (shown.spot(party, spot), shown.parties.rank(party));
        let node = shown.node(party, place.node);
        let mut waited_ns = 0;
        for (index, hold) in call.holds.iter().enumerate() {
            let Some(hold) = hold else { continue };
            let ns = hold.until.min(end).saturating_sub(hold.from.max(start));
            if ns <= 0 {
                continue;
            }
            let row = node.map(|node| self.row(node, hold.kind));
            let is_counted = times.iter().flatten().any(|it| it.0 == row);
            match times[index].iter_mut().find(|it| it.0 == row) {
                Some((_, sum)) => add_to(sum, ns),
                None => times[index].push((row, ns)),
            }
            if let Some(row) = row {
                let (sum, cause) = (&mut self.rows[row as usize], shown.parties.rank(hold.cause));
                sum.calls += u64::from(!is_counted);
                add_to(sum.by_cause.entry(cause).or_default(), ns);
                add_to(sum.by_thread.entry(party).or_default(), ns);
            }
            add_to(&mut waited_ns, ns);
        }
        let Some(node) = node else { return };
        let (waited, doubted) = self.not_transfer.entry(routine).or_default();
        add_to(waited, waited_ns);
        if call.is_in_doubt {
            add_to(doubted, end.saturating_sub(start) - waited_ns);
        }
        if let Some(address) = place.address.filter(|_| waited_ns > 0) {
            let site = (rank, shown.numbers.profile.node(node).region(), address);
            add_to(self.by_site.entry(site).or_default(), waited_ns);
        }
    }

    fn row(&mut self, node: NodeId, kind: WaitKind) -> RowIndex {
        *self.places.entry((node, kind)).or_insert_with(|| {
            self.rows.push(Sum {
                node,
                kind,
                calls: 0,
                by_cause: FxHashMap::default(),
                by_root: FxHashMap::default(),
                by_thread: FxHashMap::default(),
            });
            self.rows.len() as RowIndex - 1
        })
    }

    /// Notes that `ns` of a row go back to the work of `root`.
    pub(super) fn trace_to(&mut self, row: RowIndex, root: RankId, ns: i64) {
        add_to(self.rows[row as usize].by_root.entry(root).or_default(), ns);
    }

    /// The waits, the largest first, and the share of the run that they take together.
    pub(super) fn by_path(&self, shown: &Shown) -> (Vec<Wait>, f64) {
        let mut all = FxHashMap::default();
        let mut waits = Vec::from_iter(self.rows.iter().map(|sum| {
            for (&party, &ns) in &sum.by_thread {
                add_to(all.entry(party).or_default(), ns);
            }
            let (caused_by, caused_ns) = largest(&sum.by_cause);
            let (root_rank, root_ns) = largest(&sum.by_root);
            let time = shown.time(&sum.by_thread);
            Wait {
                node: sum.node,
                row_wait_ns: time.whole_ns(),
                share: time.share,
                team: time.team,
                kind: sum.kind,
                path: shown.path(sum.node),
                calls: sum.calls,
                wait_ns: sum.by_cause.values().copied().fold(0, i64::saturating_add),
                caused_by,
                caused_ns,
                root_rank,
                root_ns,
            }
        }));
        waits.sort_by_key(|it| (Reverse((it.row_wait_ns, it.wait_ns)), it.node, it.kind));
        (waits, shown.time(&all).share)
    }

    /// Divides the time that the shown threads spent in MPI, routine by routine.
    pub(super) fn split(&self, shown: &Shown) -> Split {
        let Shown { job, profile, .. } = *shown;
        // By routine: its own time, and the time of the calls whose messages are recorded.
        let mut routines = BTreeMap::<RegionId, (i64, i64)>::new();
        let counts = Vec::from_iter(job.regions().iter().map(|region| {
            Routine::of(region).is_some_and(|it| !matches!(it, Routine::Init | Routine::Finalize))
        }));
        let calls = profile.ranks.iter().flat_map(|rank| &rank.threads);
        for (party, calls) in shown.parties.all().zip(calls).filter(|it| shown.has(it.0)) {
            for (node, stats) in calls {
                let region = profile.node(*node).region();
                if counts[region.index()] {
                    add_to(
                        &mut routines.entry(region).or_default().0,
                        stats.exclusive_ns,
                    );
                }
            }
            for spot in shown.threads.get(&party).iter().flat_map(|it| &it.spots) {
                let region = shown
                    .in_job(party, spot.node)
                    .map(|it| profile.node(it).region());
                if let Some(sums) = region.and_then(|region| routines.get_mut(&region)) {
                    add_to(&mut sums.1, spot.recorded_ns);
                }
            }
        }

        let mut waits = BTreeMap::new();
        for sum in &self.rows {
            let all = waits.entry(sum.kind).or_default();
            sum.by_cause.values().for_each(|&ns| add_to(all, ns));
        }
        let mut split = Split {
            waits: waits.into_iter().collect(),
            ..Split::default()
        };
        for (region, (own, recorded)) in routines {
            let (waited, doubted) = self.not_transfer.get(&region).copied().unwrap_or_default();
            let rest = own.saturating_sub(waited).max(0);
            let transfer = recorded.saturating_sub(waited).saturating_sub(doubted);
            let transfer = transfer.clamp(0, rest);
            let unexplained = rest - transfer;
            add_to(&mut split.transfer_ns, transfer);
            add_to(&mut split.unexplained_ns, unexplained);
            if unexplained > split.most_unexplained.as_ref().map_or(0, |it| it.1) {
                split.most_unexplained = Some((job.name_of(region).to_owned(), unexplained));
            }
        }
        split
    }
}
