//! Whether a run's threads had a CPU when they wanted one, by the kernel's account.
//!
//! A thread that is off the CPU has either chosen to sleep or block, or is ready to run and waits
//! in a queue. Only the second says that the machine was too busy for its times to be trusted.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::Ended;
use scope_trace::ids::{RankId, ThreadId};
use scope_trace::side::ThreadTimes;

use crate::input::hull;
use crate::run::{Rank, Run};

/// Shorter waits come with any start of a program.
const LEAST_QUEUED_NS: f64 = 20e6;
/// A thread is busy if it was ready to run for this part of the time.
const BUSY_SHARE: f64 = 0.05;

/// The threads of one rank or of several, together. Times are sums over the threads.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    /// From when the first thread was watched to when the last was.
    pub span_ns: f64,
    pub cpu_ns: f64,
    pub queued_ns: f64,
    pub preemptions: u64,
    /// How many of them were busy.
    pub busy_threads: usize,
}

impl Load {
    fn of(threads: &[ThreadTimes]) -> Self {
        let span = hull(
            threads
                .iter()
                .map(|it| it.start..it.start.saturating_add(it.wall_ns)),
        );
        let mut load = Self {
            span_ns: span.end.saturating_sub(span.start) as f64,
            ..Self::default()
        };
        for thread in threads {
            let [cpu_ns, queued_ns] = [thread.cpu_ns, thread.queued_ns].map(|ns| ns.max(0) as f64);
            load.cpu_ns += cpu_ns;
            load.queued_ns += queued_ns;
            load.preemptions = load.preemptions.saturating_add(thread.preemptions);
            load.busy_threads += usize::from(cpu_ns + queued_ns >= BUSY_SHARE * load.span_ns);
        }
        load
    }

    /// The time that they ran, or wanted to.
    pub(crate) fn ready_ns(&self) -> f64 {
        self.cpu_ns + self.queued_ns
    }

    /// How many were ready to run at once, on average.
    pub(crate) fn demand(&self) -> f64 {
        self.ready_ns() / self.span_ns.max(1.0)
    }

    /// Whether they waited for `share` of the time that they were ready. A program that mostly
    /// sleeps is not slowed by that, so it has to be as much of the span too.
    pub(crate) fn is_starved(&self, share: f64) -> bool {
        self.queued_ns >= LEAST_QUEUED_NS.max(share * self.ready_ns().max(self.span_ns))
    }

    pub(crate) fn queued_share(&self) -> f64 {
        self.queued_ns / self.ready_ns().max(1.0)
    }
}

/// The ranks of a host that have CPUs in common.
#[derive(Debug, Default)]
pub(crate) struct Neighbours<'a> {
    pub host: &'a str,
    pub ranks: Vec<RankId>,
    pub cpus: BTreeSet<u32>,
    /// How many CPUs the control group of a single rank grants, if those are fewer.
    pub quota: Option<u32>,
    pub load: Load,
}

impl Neighbours<'_> {
    /// How many threads can run at once.
    pub(crate) fn capacity(&self) -> usize {
        self.quota.map_or(self.cpus.len(), |quota| quota as usize)
    }
}

/// Without the sampler, a process that was killed has left the times of its ended threads alone.
fn is_accounted(rank: &Rank) -> bool {
    rank.usage.is_some() && (rank.sampler().is_some() || rank.ended != Some(Ended::Killed))
}

/// The load of each rank that the kernel gave an account of.
pub(crate) fn loads(run: &Run) -> impl Iterator<Item = (&Rank, Load)> {
    let ranks = run.ranks().iter().filter(|rank| is_accounted(rank));
    let loads = ranks.map(|rank| (rank, Load::of(&rank.thread_time_sums())));
    loads.filter(|(_, load)| load.span_ns > 0.0)
}

/// Of the ranks that waited for `share` of their time or more, the one that waited for the most.
pub(crate) fn most_starved(run: &Run, share: f64) -> Option<(&Rank, Load)> {
    let starved = loads(run).filter(|(_, load)| load.is_starved(share));
    starved.max_by(|a, b| a.1.queued_share().total_cmp(&b.1.queued_share()))
}

/// Whether the kernel's account is of the whole run, although only a window of that is shown.
pub(crate) fn ignores_window(run: &Run) -> bool {
    run.window().is_some() && run.ranks().iter().any(|rank| rank.sampler().is_none())
}

/// Sorts the ranks into the sets that compete for CPUs.
pub(crate) fn neighbours(run: &Run) -> Vec<Neighbours<'_>> {
    let mut hosts = BTreeMap::<&str, Vec<(Neighbours, Vec<ThreadTimes>)>>::new();
    for rank in run.ranks() {
        let Some(usage) = rank
            .usage
            .as_ref()
            .filter(|it| !it.cpus.is_empty() && is_accounted(rank))
        else {
            continue;
        };
        let host = rank.metadata.get("host").map_or("", String::as_str);
        let (mut threads, sets) = (rank.thread_time_sums(), hosts.entry(host).or_default());
        let mut set = Neighbours {
            host,
            ranks: vec![rank.id()],
            cpus: usage.cpus.iter().copied().collect(),
            // Whether ranks share a quota or have one each, their traces do not say.
            quota: usage
                .cpu_quota
                .filter(|&it| it > 0 && run.ranks().len() == 1),
            ..Neighbours::default()
        };
        while let Some(at) = sets.iter().position(|it| !it.0.cpus.is_disjoint(&set.cpus)) {
            let (other, more) = sets.swap_remove(at);
            set.ranks.extend(other.ranks);
            set.cpus.extend(other.cpus);
            threads.extend(more);
        }
        sets.push((set, threads));
    }
    let mut all = Vec::new();
    for (mut set, threads) in hosts.into_values().flatten() {
        set.ranks.sort_unstable();
        set.load = Load::of(&threads);
        all.push(set);
    }
    all
}

/// Each thread of a rank that the kernel gave an account of, and which of the rank's it is, if it
/// recorded anything.
pub(crate) fn threads(rank: &Rank) -> Vec<(Option<ThreadId>, ThreadTimes)> {
    let ids = BTreeMap::from_iter(rank.thread_ids().map(|id| (rank.thread(id).native_id, id)));
    let named = |mut times: ThreadTimes| {
        let id = ids.get(&times.thread).copied();
        // The kernel tells a thread's age only to 10 ms, and its calls can show it to be older.
        if let Some(span) = id
            .map(|id| &rank.thread(id).span)
            .filter(|_| rank.sampler().is_none())
        {
            times.wall_ns = times.wall_ns.max(span.end.saturating_sub(span.start));
        }
        (id, times)
    };
    rank.thread_time_sums().into_iter().map(named).collect()
}

/// The time for which a thread slept or blocked by its own choice.
pub(crate) fn asleep_ns(times: &ThreadTimes) -> i64 {
    let ready_ns = times.cpu_ns.saturating_add(times.queued_ns);
    times.wall_ns.saturating_sub(ready_ns).max(0)
}

/// Whether its kernel tells waiting for a CPU from sleeping.
pub(crate) fn has_queue_times(rank: &Rank) -> bool {
    rank.usage.as_ref().is_some_and(|it| it.has_queue_times)
}

/// The rank that had the most memory resident, and how much.
pub(crate) fn peak_memory(run: &Run) -> Option<(RankId, u64)> {
    let peak = |rank: &Rank| Some((rank.id(), rank.usage.as_ref()?.peak_memory_bytes?));
    run.ranks()
        .iter()
        .rev()
        .filter_map(peak)
        .max_by_key(|it| it.1)
}
