//! A time in which one thread waited for another, as a record that sorts by its end.

use scope_trace::ids::RegionId;

use super::parties::Party;
use super::sorter::{pair, time, unpair, word};

pub(super) const WORDS: usize = 6;

/// A line of the table of waits.
pub(super) type RowIndex = u32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Pause {
    pub party: Party,
    pub cause: Party,
    pub from: i64,
    pub until: i64,
    /// How much of that time counts for `row`: all of it, unless the thread was polling.
    pub ns: i64,
    /// `None` if the thread is not shown.
    pub row: Option<RowIndex>,
    pub manner: Manner,
}

/// How a thread spent a [`Pause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// In a call of this routine.
    Blocked(RegionId),
    /// In a loop that did little else than poll.
    Spinning,
    /// In polls between which it had work to do, so that it was not held up. This also stands for
    /// the further rows of a loop that spins.
    Aside,
}

impl Pause {
    pub(super) fn pack(&self) -> [u64; WORDS] {
        // A pause that holds the thread up changes its history, so it sorts after those aside.
        let manner = match self.manner {
            Manner::Aside => pair(0, 0),
            Manner::Spinning => pair(1, 0),
            Manner::Blocked(region) => pair(2, region.0),
        };
        let [until, from, ns] = [self.until, self.from, self.ns].map(word);
        let row = self.row.map_or(u64::MAX, u64::from);
        [
            until,
            pair(self.cause.0, self.party.0),
            manner,
            from,
            ns,
            row,
        ]
    }

    pub(super) fn unpack([until, who, manner, from, ns, row]: [u64; WORDS]) -> Self {
        let (cause, party) = unpair(who);
        Self {
            party: Party(party),
            cause: Party(cause),
            from: time(from),
            until: time(until),
            ns: time(ns),
            row: row.try_into().ok(),
            manner: match unpair(manner) {
                (0, _) => Manner::Aside,
                (1, _) => Manner::Spinning,
                (_, region) => Manner::Blocked(RegionId(region)),
            },
        }
    }
}
