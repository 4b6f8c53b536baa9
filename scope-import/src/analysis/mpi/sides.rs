//! Turns one thread's messages into its sides of them.
//!
//! A send can be held up by its receiver. So a receive has to say when it was posted, and when the
//! thread was out of MPI since, which its own message does not.

use std::collections::BTreeMap;

use scope_trace::ids::RankId;
use scope_trace::{Message, MessageKind};

use super::absence::{Absence, Absences};
use super::events::{Channel, Event, MpiCall, Role};
use super::names::Routine;

/// A receive that another thread completes stays posted. The oldest give way.
const MOST_POSTED: usize = 1 << 18;

pub(super) struct Sides {
    rank: RankId,
    /// When each receive that has not completed was posted, by its order.
    posted: BTreeMap<u64, i64>,
    /// The end of the last MPI call.
    absent_since: i64,
    absences: Absences,
}

impl Sides {
    /// For a thread of `rank` that begins at `start`.
    pub(super) fn new(rank: RankId, start: i64) -> Self {
        Self {
            rank,
            posted: BTreeMap::new(),
            absent_since: start,
            absences: Absences::default(),
        }
    }

    pub(super) fn enter_mpi(&mut self, time: i64) {
        let (from, until) = (self.absent_since, time);
        self.absences.add(Absence { from, until });
    }

    pub(super) fn leave_mpi(&mut self, time: i64) {
        self.absent_since = time;
    }

    /// Takes the thread's next message, and returns its event if it is one that is paired with
    /// another rank's. A call that is not in the window has no `routine`.
    pub(super) fn event(
        &mut self,
        message: &Message,
        call: MpiCall,
        routine: Option<Routine>,
    ) -> Option<Event> {
        let Message {
            time: began,
            tag,
            peer,
            bytes,
            order,
            ..
        } = *message;
        // A peer of -1, which stands for none, is a rank that no run has.
        let (own, other) = (self.rank, RankId(peer.cast_unsigned()));
        let outwards = (Channel::between(own, other, message), order);
        let inwards = (Channel::between(other, own, message), order);
        let ((channel, order), role) = match message.kind {
            MessageKind::Posted => {
                if self.posted.len() == MOST_POSTED {
                    self.posted.pop_first();
                }
                self.posted.insert(order, began);
                return None;
            }
            MessageKind::Send => (outwards, Role::Send { bytes }),
            MessageKind::Sent => (outwards, Role::Sent),
            MessageKind::Receive | MessageKind::Abandoned => {
                let posts_it = !routine.is_some_and(Routine::ends_earlier_operations);
                let posted = self.posted.remove(&order).or(posts_it.then_some(began));
                let absent_since = routine.map_or(began, |_| self.absent_since);
                let last = Absence {
                    from: absent_since,
                    until: began,
                };
                let longest = routine
                    .and(posted)
                    .and_then(|it| self.absences.longest_since(it));
                let role = Role::Receive {
                    posted,
                    absent_since,
                    longest: longest.unwrap_or(last),
                };
                (inwards, role)
            }
            MessageKind::Cancelled => {
                self.posted.remove(&order);
                return None;
            }
            MessageKind::Probe => (inwards, Role::Probe),
            MessageKind::Collective => (
                (Channel::collective(message), own.0.into()),
                Role::Collective { tag, peer, bytes },
            ),
            _ => return None,
        };
        Some(Event {
            channel,
            order,
            began,
            call,
            role,
        })
    }
}
