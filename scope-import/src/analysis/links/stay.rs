//! A *stay* is one call or one adoption of a thread, from its start to its end.

use std::ops::Range;

use scope_trace::ids::ThreadId;
use scope_trace::tree::Stats;

use super::places::PlaceId;

/// The sums of one thread's stays in one place.
#[derive(Clone, Debug)]
pub(super) struct StaySums {
    pub stats: Stats,
    /// The time that this was its innermost place, while nobody worked for it there,
    pub own_ns: i64,
    /// and while somebody did.
    pub waited_ns: i64,
    /// From its first entry to its last exit.
    pub span: Range<i64>,
    /// How much longer it was here while others worked for the call above, than while none did.
    pub alongside_ns: i64,
}

/// Something to adopt.
#[derive(Clone, Copy)]
pub(super) struct Parent {
    pub place: PlaceId,
    /// Nothing outside every call.
    pub stay: Option<StayId>,
    /// How many calls were open on its thread.
    pub depth: usize,
}

/// Finds a [`Stay`] again, unless it has ended.
#[derive(Clone, Copy)]
pub(super) struct StayId {
    pub thread: ThreadId,
    pub is_call: bool,
    pub index: usize,
    pub number: u64,
}

/// An open call or adoption.
pub(super) struct Stay {
    pub place: PlaceId,
    /// Counts the thread's stays.
    pub number: u64,
    pub start: i64,
    pub own_ns: i64,
    pub waited_ns: i64,
    /// How many other threads work for it now.
    helpers: u32,
    /// For how long some have, less the present time while they do.
    helped_ns: i64,
}

impl Stay {
    pub(super) fn new(place: PlaceId, number: u64, start: i64) -> Self {
        Self {
            place,
            number,
            start,
            own_ns: 0,
            waited_ns: 0,
            helpers: 0,
            helped_ns: 0,
        }
    }

    /// The thread has spent `ns` more in it, and in nothing inside it.
    pub(super) fn spend(&mut self, ns: i64) {
        let sum = match self.helpers {
            0 => &mut self.own_ns,
            _ => &mut self.waited_ns,
        };
        *sum = sum.saturating_add(ns);
    }

    /// One more or one fewer thread works for it from `time` on.
    pub(super) fn count_helper(&mut self, time: i64, change: i32) {
        let helped_ns = self.helped_until(time);
        self.helpers = self.helpers.saturating_add_signed(change);
        self.helped_ns = helped_ns.wrapping_sub(if self.helpers > 0 { time } else { 0 });
    }

    /// For how long others have worked for it by `time`.
    pub(super) fn helped_until(&self, time: i64) -> i64 {
        (self.helped_ns).wrapping_add(if self.helpers > 0 { time } else { 0 })
    }
}
