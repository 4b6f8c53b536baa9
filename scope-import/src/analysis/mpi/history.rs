//! How a thread spent its recent time, and when it was level with another.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use scope_trace::ids::{FunctionId, RankId};

use super::waits::add_to;
use super::work::Activity;

/// The work at the start of a chain of waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Root {
    pub rank: RankId,
    pub activity: Activity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Spent {
    Working(Activity),
    Waiting(Root),
    /// An estimate of a part of the time spent working.
    Sampled(Activity, FunctionId),
}

pub(super) struct History {
    /// Only grows at its end, but for the oldest entries being added up to make room.
    entries: VecDeque<(Spent, i64)>,
    /// The moments at which it ended a wait of its own or another's, in ascending order, each with
    /// the number of entries that had been made by then.
    meetings: VecDeque<(i64, u64)>,
    made: u64,
    capacity: usize,
}

impl History {
    pub(super) fn holding(capacity: usize) -> Self {
        Self {
            entries: VecDeque::new(),
            meetings: VecDeque::new(),
            made: 0,
            capacity,
        }
    }

    pub(super) fn add(&mut self, spent: Spent, ns: i64) {
        if self.entries.len() >= self.capacity {
            self.make_room();
        }
        self.entries.push_back((spent, ns));
        self.made += 1;
    }

    pub(super) fn meet(&mut self, time: i64) {
        if self.meetings.len() >= self.capacity {
            self.meetings.pop_front();
        }
        if self.meetings.back().is_none_or(|last| last.0 < time) {
            self.meetings.push_back((time, self.made));
        }
    }

    /// Adds up the older half. Only the largest sums stay, if even those are too many.
    fn make_room(&mut self) {
        let mut sums = FxHashMap::<Spent, i64>::default();
        for (spent, ns) in self.entries.drain(..self.capacity / 2) {
            add_to(sums.entry(spent).or_default(), ns);
        }
        let first_kept = self.made - self.entries.len() as u64;
        self.meetings.retain(|meeting| meeting.1 >= first_kept);
        let mut sums = Vec::from_iter(sums);
        sums.sort_unstable_by_key(|&(spent, ns)| (Reverse(ns), spent));
        sums.truncate(self.capacity / 4);
        sums.into_iter().for_each(|it| self.entries.push_front(it));
    }

    /// What each of two threads did since they last met. If neither remembers that, it is all that
    /// they ever did, which still tells how they differ as a rule.
    pub(super) fn since_they_met(threads: [&Self; 2]) -> [impl Iterator<Item = (Spent, i64)>; 2] {
        let [mut first, mut second] = threads.map(|it| it.meetings.iter().rev().peekable());
        let mut made = [0; 2];
        while let (Some(a), Some(b)) = (first.peek(), second.peek()) {
            if a.0 == b.0 {
                made = [a.1, b.1];
                break;
            }
            _ = if a.0 > b.0 { &mut first } else { &mut second }.next();
        }
        [0, 1].map(|side| {
            let count = (threads[side].made - made[side]) as usize;
            threads[side].entries.iter().rev().take(count).copied()
        })
    }
}
