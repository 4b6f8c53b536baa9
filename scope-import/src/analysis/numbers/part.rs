//! What single threads add to a row, and how a crew's threads make one time.

use scope_trace::ids::{NodeId, ThreadId};
use scope_trace::table::{Across, Spread};
use scope_trace::tree::Stats;

use crate::analysis::links::{CrewId, Work};
use crate::analysis::profile::Linked;

/// What a thread did on one call path.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub node: NodeId,
    pub stats: Stats,
    pub total_ns: i64,
    pub own_ns: i64,
    /// The crew that it did it in, and its lane there.
    pub lane: Option<(CrewId, u32)>,
}

impl Share {
    pub(super) fn alone(&(node, stats): &(NodeId, Stats)) -> Self {
        Self {
            node,
            stats,
            total_ns: stats.total_ns,
            own_ns: stats.exclusive_ns,
            lane: None,
        }
    }

    pub(super) fn of_work(work: &Work, linked: &Linked) -> Self {
        Self {
            node: work.node,
            stats: work.stats,
            total_ns: work.total_ns,
            own_ns: work.own_ns,
            lane: (linked.crew(work.crew).is_adopted).then_some((work.crew, work.lane)),
        }
    }
}

/// What one member of a team adds to a row, itself or by one lane of a crew. It is small, as a row
/// can have thousands.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub team: u32,
    pub member: u32,
    pub lane: Option<(CrewId, u32)>,
    pub calls: u64,
    pub own_ns: i64,
    total_ns: i64,
}

impl Part {
    pub(super) fn of(team: usize, member: usize, share: &Share) -> Self {
        Self {
            team: team as u32,
            member: member as u32,
            lane: share.lane,
            calls: 0,
            own_ns: 0,
            total_ns: 0,
        }
    }

    pub(super) fn is_of_same_threads(&self, other: &Self) -> bool {
        (self.team, self.member, self.lane) == (other.team, other.member, other.lane)
    }

    pub(super) fn add(&mut self, share: &Share, total_ns: i64) {
        self.calls = self.calls.saturating_add(share.stats.calls);
        self.own_ns = self.own_ns.saturating_add(share.own_ns);
        self.total_ns = self.total_ns.saturating_add(total_ns);
    }

    /// Only an input that hides how its calls nest can need the bound: one whose calls cross, one
    /// without call paths, or a summary that was saved inside a recursion.
    pub(super) fn total_within(&self, run_ns: i64) -> i64 {
        self.total_ns.min(run_ns)
    }
}

/// A time of one member of a team, with that of the crews that worked for it. Crews take turns, so
/// their figures add up, while those of a crew's threads do not.
#[derive(Clone, Copy, Default)]
pub(super) struct MemberTime {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
    /// The statistic that was asked for.
    pub chosen: f64,
    pub thread_ns: f64,
    /// The width of the widest crew that added to it, or 0.
    pub crew: usize,
    /// The thread that was furthest behind its crew, if one can be named.
    pub slowest: Option<ThreadId>,
}

impl MemberTime {
    pub(super) fn alone(ns: f64) -> Self {
        Self {
            mean: ns,
            min: ns,
            max: ns,
            chosen: ns,
            thread_ns: ns,
            ..Self::default()
        }
    }

    pub(super) fn of(
        parts: &[Part],
        ns: impl Fn(&Part) -> i64,
        linked: Option<&Linked>,
        across: Across,
    ) -> Self {
        let crew_of = |part: &Part| part.lane.map(|lane| lane.0);
        let (mut time, mut most_behind) = (Self::default(), 0.0);
        for parts in parts.chunk_by(|a, b| crew_of(a) == crew_of(b)) {
            let times = || parts.iter().map(|part| ns(part) as f64);
            let crew = linked.zip(crew_of(&parts[0])).map(|(it, id)| it.crew(id));
            let Some(crew) = crew else {
                times().for_each(|ns| time.add(Spread::of([ns], 1), ns));
                continue;
            };
            let spread = Spread::of(times(), crew.width);
            time.add(spread, across.of(times(), crew.width));
            if spread.sum > 0.0 {
                time.crew = time.crew.max(crew.width);
            }
            if spread.max - spread.mean > most_behind {
                most_behind = spread.max - spread.mean;
                let lane = parts.iter().max_by_key(|it| ns(it)).and_then(|it| it.lane);
                time.slowest = lane.and_then(|(_, lane)| match crew.lanes[lane as usize][..] {
                    [thread] => Some(thread),
                    _ => None,
                });
            }
        }
        time
    }

    fn add(&mut self, spread: Spread, chosen: f64) {
        self.mean += spread.mean;
        self.min += spread.min;
        self.max += spread.max;
        self.chosen += chosen;
        self.thread_ns += spread.sum;
    }

    /// A total takes in its own time, which the threads that worked for it may have added to.
    pub(super) fn at_least(self, own: Self) -> Self {
        let time = if own.mean > self.mean { own } else { self };
        Self {
            thread_ns: self.thread_ns.max(own.thread_ns),
            crew: self.crew.max(own.crew),
            ..time
        }
    }
}
