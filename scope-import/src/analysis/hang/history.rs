//! Tells which of the operations that ranks wait for still lack their other side.
//!
//! A call such as `MPI_Waitall` does not say which of its requests are complete. But the traces
//! have every send and receive so far, so they can be counted against each other.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use scope_trace::ids::RankId;
use scope_trace::side::{Awaited, Communicator, Need};
use scope_trace::{Message, MessageKind};

use super::waiting::{Operation, State, Waiting};
use crate::error::Result;
use crate::run::{Rank, Run, rank_list};

/// Collective operations that differ from rank to rank can seem so for a moment only.
const MISMATCH_NS: i64 = 250_000_000;

/// The members of communicators, by number and by a rank that waits on it. Both sides of an
/// intercommunicator have one number.
pub(super) type Groups = FxHashMap<(u64, RankId), Rc<[RankId]>>;

/// A receiver, a communicator, a sender and a tag. The last two can be wildcards.
type Channel = (i32, u64, i32, i32);

/// The patterns of the receives that can take a message.
fn patterns((to, communicator, from, tag): Channel) -> [Channel; 4] {
    let any = Awaited::ANY;
    [(from, tag), (from, any), (any, tag), (any, any)].map(|it| (to, communicator, it.0, it.1))
}

fn channel(rank: RankId, awaited: &Awaited) -> Option<Channel> {
    let (own, peer) = (rank.0 as i32, awaited.peer);
    match awaited.need {
        _ if peer == Awaited::UNKNOWN => None,
        Need::Message => Some((own, awaited.communicator, peer, awaited.tag)),
        Need::Receiver => Some((peer, awaited.communicator, own, awaited.tag)),
        _ => None,
    }
}

#[derive(Default)]
struct History {
    /// For each pattern that is waited on, the messages that fit it and have not been received.
    in_flight: FxHashMap<Channel, i64>,
    /// The receives that are posted and not complete: by pattern, their orders.
    posted: FxHashMap<Channel, Vec<u64>>,
    /// For each communicator that is waited on, the last collective operation of each rank.
    entered: FxHashMap<u64, FxHashMap<RankId, u64>>,
    /// The blocking collective operation that each rank is stuck in, and its routine.
    stuck_in: FxHashMap<RankId, (u64, u64, String)>,
    /// The ranks whose traces have all their messages.
    whole: FxHashSet<RankId>,
    groups: Groups,
    names: FxHashMap<(u64, RankId), Rc<str>>,
    /// Ranks that have the same members share them, and what follows from them.
    shared: FxHashMap<Rc<[RankId]>, Rc<str>>,
}

/// Fills in each operation's state, communicator and missing ranks.
pub(super) fn judge(run: &Run, waiting: &mut [Waiting]) -> Result<Groups> {
    let mut history = History::default();
    history.watch(waiting);
    for rank in run.ranks() {
        let own = &waiting[waiting.partition_point(|it| it.rank < rank.id())..];
        let own = own.iter().take_while(|it| it.rank == rank.id());
        let used = own
            .flat_map(|it| &it.operations)
            .map(|it| it.awaited.communicator);
        history.read_communicators(rank, &used.collect())?;
        history.read_messages(rank)?;
    }
    history
        .posted
        .values_mut()
        .for_each(|it| it.sort_unstable());
    let mut missing = FxHashMap::default();
    for thread in waiting {
        let routine = routine(thread);
        for operation in &mut thread.operations {
            let Awaited {
                communicator,
                order,
                ..
            } = operation.awaited;
            let key = (communicator, thread.rank);
            operation.communicator =
                history
                    .names
                    .get(&key)
                    .cloned()
                    .unwrap_or_else(|| match communicator {
                        Message::WORLD => "MPI_COMM_WORLD".into(),
                        _ => Rc::default(),
                    });
            if let Some(group) = history
                .groups
                .get(&key)
                .filter(|_| operation.is_collective())
            {
                let same = (Rc::as_ptr(group), communicator, order, routine.clone());
                let find = || history.missing(group, &operation.awaited, routine.as_deref());
                let (ranks, is_known) = missing.entry(same).or_insert_with(find);
                operation.missing = Rc::clone(ranks);
                operation.state = verdict(
                    *is_known && history.whole.contains(&thread.rank),
                    !ranks.is_empty(),
                );
            } else {
                operation.state = history.state(thread.rank, operation);
            }
        }
    }
    Ok(history.groups)
}

fn verdict(is_known: bool, is_unmatched: bool) -> State {
    match (is_known, is_unmatched) {
        (false, _) => State::Unknown,
        (true, true) => State::Unmatched,
        (true, false) => State::Matched,
    }
}

/// The blocking routine that a thread has been in for long, under the name of its ordinary form.
fn routine(thread: &Waiting) -> Option<String> {
    let name = thread.routine.as_deref()?.trim_end_matches("_c");
    let is_stuck =
        !thread.is_polling && !name.starts_with("MPI_Wait") && thread.waited_ns >= MISMATCH_NS;
    is_stuck.then(|| name.to_owned())
}

impl History {
    /// Notes what has to be counted, and counts the blocking calls, which have no message yet.
    fn watch(&mut self, waiting: &[Waiting]) {
        let all = || {
            waiting
                .iter()
                .flat_map(|it| it.operations.iter().map(move |one| (it, one)))
        };
        let channels = all().filter_map(|(thread, it)| channel(thread.rank, &it.awaited));
        self.in_flight = channels.map(|channel| (channel, 0)).collect();
        for (thread, operation) in all() {
            let Awaited {
                need,
                communicator,
                order,
                ..
            } = operation.awaited;
            match channel(thread.rank, &operation.awaited).filter(|_| order == 0) {
                Some(channel) if need == Need::Receiver => self.count(channel, 1),
                Some(channel) => self.posted.entry(channel).or_default().push(u64::MAX),
                None if operation.is_collective() => {
                    let entered = self.entered.entry(communicator).or_default();
                    // `MPI_Finalize` is no proof of having been in all before it.
                    if order != Awaited::END.order {
                        let last = entered.entry(thread.rank).or_default();
                        *last = order.max(*last);
                    }
                    let name = routine(thread).or((order == Awaited::END.order).then(String::new));
                    self.stuck_in
                        .extend(name.map(|it| (thread.rank, (communicator, order, it))));
                }
                None => {}
            }
        }
    }

    fn count(&mut self, channel: Channel, messages: i64) {
        for pattern in patterns(channel) {
            self.in_flight
                .entry(pattern)
                .and_modify(|it| *it += messages);
        }
    }

    fn read_communicators(&mut self, rank: &Rank, used: &FxHashSet<u64>) -> Result<()> {
        let mut described = rank.communicators(|id| id == Message::WORLD || used.contains(&id))?;
        // `MPI_Init` describes it, so nothing that came after can have been reset.
        if described.contains_key(&Message::WORLD) && rank.dropped == 0 {
            self.whole.insert(rank.id());
        }
        described.retain(|id, _| used.contains(id));
        for (id, Communicator { name, members, .. }) in described {
            let members = members.into_iter().map(|it| it.try_into().ok().map(RankId));
            // A process of another job may do anything.
            let Some(mut members) = members.collect::<Option<Vec<_>>>() else {
                continue;
            };
            members.sort_unstable();
            let entry = self.shared.entry(members.into());
            self.groups.insert((id, rank.id()), Rc::clone(entry.key()));
            let listed =
                entry.or_insert_with_key(|all| rank_list(all.iter().map(|it| it.0)).into());
            let name = if name.is_empty() {
                Rc::clone(listed)
            } else {
                name.into()
            };
            self.names.insert((id, rank.id()), name);
        }
        Ok(())
    }

    fn read_messages(&mut self, rank: &Rank) -> Result<()> {
        let (own, mut posted) = (rank.id as i32, BTreeMap::new());
        for message in rank.thread_ids().flat_map(|it| rank.side::<Message>(it)) {
            let Message {
                kind,
                peer,
                tag,
                communicator,
                order,
                ..
            } = message?;
            match kind {
                MessageKind::Send if peer >= 0 => self.count((peer, communicator, own, tag), 1),
                MessageKind::Posted => _ = posted.insert(order, (own, communicator, peer, tag)),
                MessageKind::Cancelled => _ = posted.remove(&order),
                MessageKind::Receive => {
                    posted.remove(&order);
                    if peer >= 0 {
                        self.count((own, communicator, peer, tag), -1);
                    }
                }
                MessageKind::Collective => {
                    if let Some(entered) = self.entered.get_mut(&communicator) {
                        let last = entered.entry(rank.id()).or_default();
                        *last = order.max(*last);
                    }
                }
                _ => {}
            }
        }
        for (order, pattern) in posted {
            self.posted.entry(pattern).or_default().push(order);
        }
        Ok(())
    }

    /// Those of `group` that are not in the collective operation, or are stuck in another one that
    /// has its place; and whether their traces are whole enough to be sure.
    fn missing(
        &self,
        group: &[RankId],
        awaited: &Awaited,
        routine: Option<&str>,
    ) -> (Rc<[RankId]>, bool) {
        let entered = &self.entered[&awaited.communicator];
        let is_missing = |rank: &RankId| match self.stuck_in.get(rank) {
            Some((id, order, other)) if (*id, *order) == (awaited.communicator, awaited.order) => {
                *order != Awaited::END.order && routine.is_some_and(|own| own != other)
            }
            _ => entered.get(rank).is_none_or(|&last| last < awaited.order),
        };
        let missing: Rc<[RankId]> = group.iter().copied().filter(is_missing).collect();
        let is_known = missing.iter().all(|it| self.whole.contains(it));
        (missing, is_known)
    }

    /// That of a send or a receive.
    fn state(&self, rank: RankId, operation: &Operation) -> State {
        let awaited = &operation.awaited;
        let group = self.groups.get(&(awaited.communicator, rank));
        let is_whole = |rank: &RankId| self.whole.contains(rank);
        let Some(channel) = channel(rank, awaited) else {
            return State::Unknown;
        };
        let is_known = is_whole(&rank)
            && operation
                .peer()
                .map_or(group.is_some(), |peer| is_whole(&peer));
        let in_flight = self.in_flight[&channel];
        if awaited.need == Need::Receiver {
            let patterns = patterns(channel);
            let posted = patterns.iter().filter_map(|it| self.posted.get(it));
            let posted = posted.map(Vec::len).sum::<usize>() as i64;
            // A blocking send is the latest in flight, so the others take their receives first.
            let may_be_first = awaited.order != 0 && posted > 0;
            return verdict(is_known, in_flight > posted && !may_be_first);
        }
        // Receives of the same pattern take their messages in the order that they were posted.
        let order = Some(awaited.order)
            .filter(|&it| it != 0)
            .unwrap_or(u64::MAX);
        let ahead = self
            .posted
            .get(&channel)
            .map_or(0, |all| all.partition_point(|&it| it < order));
        // Fewer than none are in flight if the sender's trace ends earlier, or is missing.
        verdict(is_known && in_flight >= 0, in_flight <= ahead as i64)
    }
}
