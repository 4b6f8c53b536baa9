//! One rank's side of a message or a collective operation, as a record that sorts by its channel.

use scope_trace::Message;
use scope_trace::ids::RankId;

use super::absence::Absence;
use super::parties::Party;
use super::sorter::{Sorter, pair, time, unpair, word};

pub(super) const WORDS: usize = 13;

/// A call path and the address that MPI was called from, by their place in a thread's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Spot(pub u32);

/// For a call that the window leaves out. Its messages are still needed, to pair the later ones
/// and to tell when a wait ended.
pub(super) const OUTSIDE: Spot = Spot(u32::MAX);

/// The events of a run.
#[derive(Default)]
pub(super) struct Events {
    pub sends: Sorter<WORDS>,
    pub receives: Sorter<WORDS>,
    pub collectives: Sorter<WORDS>,
    /// Each [`Poll`].
    pub polls: Sorter<5>,
}

/// Within a channel, MPI matches the nth send with the nth receive. Each collective operation is a
/// channel of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Channel([u64; 3]);

impl Channel {
    pub(super) fn between(from: RankId, to: RankId, message: &Message) -> Self {
        let tag = message.tag.cast_unsigned().into();
        Self([message.communicator, pair(from.0, to.0), tag])
    }

    pub(super) fn collective(message: &Message) -> Self {
        Self([message.communicator, message.order, 0])
    }

    pub(super) fn of(record: &[u64; WORDS]) -> Self {
        Self([record[0], record[1], record[2]])
    }

    /// The sender and the receiver.
    pub(super) fn ends(self) -> [RankId; 2] {
        let (from, to) = unpair(self.0[1]);
        [from, to].map(RankId)
    }

    pub(super) fn tag(self) -> i32 {
        self.0[2] as i32
    }
}

/// The MPI call that an event happened in, as far as it is in the window.
#[derive(Clone, Copy, Debug)]
pub(super) struct MpiCall {
    pub party: Party,
    pub spot: Spot,
    /// If it ends a run of empty polls, the start of the first.
    pub start: i64,
    pub end: i64,
    /// Whether the window may end before the call does.
    pub is_cut_short: bool,
    /// Whether it is of a routine that can wait for other ranks.
    pub can_wait: bool,
}

/// One call of a run of polls, be it an empty one, many that were folded, or the one that ends it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Poll {
    pub spot: Spot,
    pub start: i64,
    pub end: i64,
}

impl Poll {
    /// As words that sort by thread and by time. `since` is the start of the run.
    pub(super) fn pack(&self, party: Party, since: i64) -> [u64; 5] {
        let [since, start, end] = [since, self.start, self.end].map(word);
        [party.0.into(), since, start, end, self.spot.0.into()]
    }

    pub(super) fn unpack([.., start, end, spot]: [u64; 5]) -> Self {
        Self {
            spot: Spot(spot as u32),
            start: time(start),
            end: time(end),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub channel: Channel,
    /// Its place in the channel: the order of posting, or in a collective operation the rank.
    pub order: u64,
    /// When its call truly began. Others waited for that, even if the window cuts the call.
    pub began: i64,
    pub call: MpiCall,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Send {
        bytes: u64,
    },
    /// The end of a send that an earlier call began.
    Sent,
    Receive {
        /// When it was posted, if that is known.
        posted: Option<i64>,
        /// Since when the thread had been out of MPI before this call.
        absent_since: i64,
        /// Its longest time out of MPI since the receive was posted.
        longest: Absence,
    },
    /// It only looked at the message, which a later receive takes.
    Probe,
    /// `tag` and `peer` are those of the [`Message`].
    Collective {
        tag: i32,
        peer: i32,
        bytes: u64,
    },
}

impl Event {
    /// As words that sort by channel, then by order, and then by time.
    pub(super) fn pack(&self) -> [u64; WORDS] {
        let ([a, b, c], call) = (self.channel.0, self.call);
        let (role, [w, x, y, z]) = match self.role {
            Role::Send { bytes } => (0, [bytes, 0, 0, 0]),
            Role::Sent => (1, [0; 4]),
            Role::Receive {
                posted,
                absent_since,
                longest,
            } => {
                let [since, from, until] = [absent_since, longest.from, longest.until].map(word);
                (2, [posted.map_or(0, word), since, from, until])
            }
            Role::Probe => (3, [0; 4]),
            Role::Collective { tag, peer, bytes } => {
                (4, [bytes, pair(tag as u32, peer as u32), 0, 0])
            }
        };
        let flags = u32::from(call.is_cut_short) | u32::from(call.can_wait) << 1;
        let (how, place) = (pair(role, flags), pair(call.party.0, call.spot.0));
        let [began, start, end] = [self.began, call.start, call.end].map(word);
        let order = self.order;
        [a, b, c, order, began, how, place, start, end, w, x, y, z]
    }

    pub(super) fn unpack(record: [u64; WORDS]) -> Self {
        let [
            ..,
            order,
            began,
            how,
            place,
            start,
            end,
            first,
            second,
            from,
            until,
        ] = record;
        let ((role, flags), (party, spot)) = (unpair(how), unpair(place));
        Self {
            channel: Channel::of(&record),
            order,
            began: time(began),
            call: MpiCall {
                party: Party(party),
                spot: Spot(spot),
                start: time(start),
                end: time(end),
                is_cut_short: flags & 1 != 0,
                can_wait: flags & 2 != 0,
            },
            role: match role {
                0 => Role::Send { bytes: first },
                1 => Role::Sent,
                2 => Role::Receive {
                    posted: (first != 0).then(|| time(first)),
                    absent_since: time(second),
                    longest: Absence {
                        from: time(from),
                        until: time(until),
                    },
                },
                3 => Role::Probe,
                _ => Role::Collective {
                    tag: unpair(second).0 as i32,
                    peer: second as i32,
                    bytes: first,
                },
            },
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        match self.role {
            Role::Send { bytes } | Role::Collective { bytes, .. } => bytes,
            _ => 0,
        }
    }

    pub(super) fn is_outside(&self) -> bool {
        self.call.spot == OUTSIDE
    }
}
