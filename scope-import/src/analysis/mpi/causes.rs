//! Follows each wait back to the work that caused it.
//!
//! Two threads were level when one last waited for the other. If one of them is late now, it has
//! since spent more time on something, and the wait is divided among those things by their excess:
//!
//! ```text
//! rank 2   | refine        | solve |send
//! rank 1   | wait for 2            |solve|send
//! rank 0   | solve | wait for 1          |
//! ```
//!
//! Rank 1 waits for `refine` on rank 2, and not for the `solve` that happened to come last. Rank 0
//! waits for rank 1, whose only excess is a wait, so that one's cause is passed on. Going forwards
//! in time, every earlier wait already has its causes.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use scope_trace::ids::{FunctionId, RegionId};

use super::critical::{PathSums, parts};
use super::history::{History, Root, Spent};
use super::model::Cause;
use super::parties::{Parties, Party};
use super::pause::{self, Manner, Pause};
use super::sorter::{Sorter, time};
use super::waits::{Waits, add_to};
use super::work::{self, Work};
use crate::error::Result;
use crate::run::Run;

/// How many entries the histories hold together, and the bounds for one. A wait costs at most a
/// look at two of them, which keeps the analysis linear.
const ALL_ENTRIES: usize = 1 << 20;
const ENTRIES: (usize, usize) = (32, 512);
/// A wait passes on only this many of its causes.
const PASSED_ON: usize = 4;

pub(super) struct Tracer<'a> {
    parties: &'a Parties,
    threads: Vec<Thread>,
    /// What one sample stands for.
    period_ns: i64,
    roots: FxHashMap<Root, Blame>,
    /// The cause and the end of the last wait, and how many waits have had those.
    release: ((Party, i64), u32),
    /// What the late thread and the waiting one spent. It is kept only for its memory.
    spent: FxHashMap<Spent, [i64; 2]>,
    shares: Vec<RootShare>,
}

struct Thread {
    history: History,
    /// Where its work counts from: the end of its last wait.
    since: i64,
    /// The routine that it was blocked in, and for how long. That routine's next work includes this.
    blocked: Option<(RegionId, i64)>,
    /// Whether it was spinning instead, which all the work that began before then includes.
    was_spinning: bool,
}

#[derive(Clone, Copy)]
struct RootShare {
    root: Root,
    is_direct: bool,
    ns: i64,
}

#[derive(Default)]
struct Blame {
    /// Of the threads that are shown: all their waits, and those for this rank itself.
    wait_ns: i64,
    direct_ns: i64,
    /// Of all threads, the direct waits, and the estimate and its variance for each function.
    sampled_ns: i64,
    functions: FxHashMap<FunctionId, (f64, f64)>,
}

impl<'a> Tracer<'a> {
    /// `active` threads have messages.
    pub(super) fn new(parties: &'a Parties, active: usize, period_ns: i64) -> Self {
        let capacity = (ALL_ENTRIES / active.max(1)).clamp(ENTRIES.0, ENTRIES.1);
        let thread = |_| Thread {
            history: History::holding(capacity),
            since: i64::MIN,
            blocked: None,
            was_spinning: false,
        };
        Self {
            parties,
            threads: parties.all().map(thread).collect(),
            period_ns,
            roots: FxHashMap::default(),
            release: ((Party(0), i64::MIN), 0),
            spent: FxHashMap::default(),
            shares: Vec::new(),
        }
    }

    /// Goes through the run, and also tells `path` of all work and `waits` of their roots.
    pub(super) fn trace(
        &mut self,
        (work, pauses): (Sorter<{ work::WORDS }>, Sorter<{ pause::WORDS }>),
        path: &mut PathSums,
        waits: &mut Waits,
    ) -> Result<()> {
        let (mut work, mut pauses) = (work.sorted()?, pauses.sorted()?);
        loop {
            let pause = pauses.take()?.map(Pause::unpack);
            let is_due =
                |next: &[u64; work::WORDS]| pause.is_none_or(|it| time(next[0]) <= it.until);
            while let Some(done) = work.take_if(is_due)? {
                let done = self.without_waits(Work::unpack(done));
                path.add(&done, self.parties.rank(done.party))?;
                let spent = match done.function {
                    Some(function) => Spent::Sampled(done.activity, function),
                    None => Spent::Working(done.activity),
                };
                self.threads[done.party.index()].history.add(spent, done.ns);
            }
            match pause {
                Some(pause) => self.explain(&pause, waits),
                None => return Ok(()),
            }
        }
    }

    fn without_waits(&mut self, mut work: Work) -> Work {
        let thread = &mut self.threads[work.party.index()];
        if thread.was_spinning && work.from < thread.since {
            work.ns = work.within(thread.since, i64::MAX);
        } else if let Some((_, ns)) = thread.blocked.take_if(|it| work.activity == Some(it.0)) {
            work.ns = work.ns.saturating_sub(ns).max(0);
        }
        work.from = work.from.max(thread.since).min(work.to);
        work
    }

    fn explain(&mut self, pause: &Pause, waits: &mut Waits) {
        self.divide(pause);
        self.estimate_functions(pause);
        if let Some(row) = pause.row {
            for share in &self.shares {
                let blame = self.roots.entry(share.root).or_default();
                add_to(&mut blame.wait_ns, share.ns);
                add_to(&mut blame.direct_ns, share.ns * i64::from(share.is_direct));
                waits.trace_to(row, share.root.rank, share.ns);
            }
        }

        if pause.manner == Manner::Aside {
            return;
        }
        let ns = pause.until.saturating_sub(pause.from);
        self.shares.truncate(PASSED_ON);
        scale(&mut self.shares, ns);
        let thread = &mut self.threads[pause.party.index()];
        for share in &self.shares {
            thread.history.add(Spent::Waiting(share.root), share.ns);
        }
        (thread.since, thread.was_spinning) = (pause.until, pause.manner == Manner::Spinning);
        if let Manner::Blocked(region) = pause.manner {
            let earlier = thread.blocked.filter(|it| it.0 == region);
            thread.blocked = Some((region, ns.saturating_add(earlier.map_or(0, |it| it.1))));
        }
        for party in [pause.party, pause.cause] {
            self.threads[party.index()].history.meet(pause.until);
        }
    }

    /// Fills `shares` with the causes of a wait, the largest first. They add up to it.
    fn divide(&mut self, pause: &Pause) {
        let histories = [pause.cause, pause.party].map(|it| &self.threads[it.index()].history);
        self.spent.clear();
        for (side, entries) in History::since_they_met(histories).into_iter().enumerate() {
            entries.for_each(|(spent, ns)| {
                add_to(&mut self.spent.entry(spent).or_default()[side], ns)
            });
        }
        let rank = self.parties.rank(pause.cause);
        let own = |activity, ns| RootShare {
            root: Root { rank, activity },
            is_direct: true,
            ns,
        };
        let excesses = self.spent.iter().filter_map(|(spent, [late, waiting])| {
            let ns = Some(late.saturating_sub(*waiting)).filter(|&ns| ns > 0)?;
            match *spent {
                Spent::Working(activity) => Some(own(activity, ns)),
                Spent::Waiting(root) => Some(RootShare {
                    root,
                    is_direct: false,
                    ns,
                }),
                Spent::Sampled(..) => None,
            }
        });
        self.shares.clear();
        self.shares.extend(excesses);
        if self.shares.is_empty() {
            // It did no more than the other, so it began later.
            self.shares.push(own(None, 1));
        }
        let order = |it: &RootShare| (Reverse(it.ns), it.root, it.is_direct);
        self.shares.sort_unstable_by_key(order);
        scale(&mut self.shares, pause.ns);
    }

    /// One wait may see no sample at all. Differences keep their signs, so that over many waits the
    /// functions that both threads ran cancel out, and the excess remains.
    fn estimate_functions(&mut self, pause: &Pause) {
        if self.period_ns == 0 {
            return;
        }
        let (release, count) = &mut self.release;
        let is_same = std::mem::replace(release, (pause.cause, pause.until)) == *release;
        *count = if is_same { count.saturating_add(1) } else { 1 };
        // The nth wait that sees the same samples raises their variance from (n - 1)² to n².
        let repeats = 2.0 * f64::from(*count) - 1.0;

        let mut weights = FxHashMap::default();
        for share in self.shares.iter().filter(|share| share.is_direct) {
            let work = self.spent.get(&Spent::Working(share.root.activity));
            let excess = work.map_or(0, |[late, waiting]| late.saturating_sub(*waiting));
            let weight = (share.ns as f64 / excess.max(1) as f64).min(1.0);
            weights.insert(share.root.activity, (share.root, weight));
            add_to(
                &mut self.roots.entry(share.root).or_default().sampled_ns,
                share.ns,
            );
        }
        for (spent, times) in &self.spent {
            if let Spent::Sampled(activity, function) = spent
                && let Some((root, weight)) = weights.get(activity)
            {
                let [late, waiting] = times.map(|ns| ns as f64);
                let blame = self.roots.entry(*root).or_default();
                let (estimate, variance) = blame.functions.entry(*function).or_default();
                *estimate += weight * (late - waiting);
                *variance += weight.powi(2) * self.period_ns as f64 * (repeats * late + waiting);
            }
        }
    }

    /// The costliest first.
    pub(super) fn into_causes(self, run: &Run) -> Vec<Cause> {
        let mut roots = Vec::from_iter(self.roots.into_iter().filter(|it| it.1.wait_ns > 0));
        roots.sort_unstable_by_key(|(root, blame)| (Reverse(blame.wait_ns), *root));
        let cause = |(root, blame): (Root, Blame)| {
            let functions = blame.functions.into_iter();
            let functions =
                functions.map(|(id, (ns, variance))| (id, ns, ns > 2.0 * variance.sqrt()));
            Cause {
                rank: root.rank,
                region: root.activity.map(|region| run.name_of(region).to_owned()),
                wait_ns: blame.wait_ns,
                direct_ns: blame.direct_ns,
                estimated_functions: parts(run, functions, blame.sampled_ns),
            }
        };
        roots.into_iter().map(cause).collect()
    }
}

/// Makes `shares` add up to `total`. The first takes what rounding leaves.
fn scale(shares: &mut [RootShare], total: i64) {
    let sum: f64 = shares.iter().map(|share| share.ns as f64).sum();
    let mut left = total;
    if let [first, others @ ..] = shares {
        for share in others {
            share.ns = ((share.ns as f64 * total as f64 / sum) as i64).min(left);
            left -= share.ns;
        }
        first.ns = left;
    }
}
