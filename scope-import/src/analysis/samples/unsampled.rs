//! The time that no sample can see: in the kernel, and off the CPU.
//!
//! The kernel measures both for each thread. For a region they can only be estimated: its samples
//! explain part of its own time, and the rest was one or the other. What is unexplained in all of a
//! thread's regions is scaled to the measured sum, which evens out the chance in the samples.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::ids::{NodeId, RegionId, ThreadId};

use super::model::Samples;
use crate::analysis::numbers::{Numbers, Time};
use crate::analysis::profile::Profile;
use crate::run::{Run, Thread};

/// The part of a region's `own_ns` that one nanosecond of its estimates stands for.
///
/// The estimates, `claimed_ns` in all, divide the `measured_ns` that its threads spent there. If by
/// chance they come to more than that, each stands for less, so the region keeps its measured time.
pub(crate) fn scale_into(own_ns: f64, claimed_ns: f64, measured_ns: f64) -> f64 {
    own_ns / claimed_ns.max(measured_ns).max(1.0)
}

/// A thread's time while it was sampled, in three parts that add up to it.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct ThreadUse {
    pub user_ns: i64,
    pub kernel_ns: i64,
    /// Asleep, blocked, or waiting for a free CPU.
    pub off_cpu_ns: i64,
    /// The part of that in which it waited for one, or 0 if the kernel does not tell.
    #[serde(skip)]
    pub queued_ns: i64,
}

impl ThreadUse {
    pub(crate) fn of(thread: &Thread) -> Self {
        // They are counted by different clocks, so a part can come out larger than its whole.
        let cpu_ns = thread.sampled.cpu_ns.min(thread.sampled.wall_ns);
        let kernel_ns = thread.sampled.kernel_ns.min(cpu_ns);
        let off_cpu_ns = thread.sampled.wall_ns - cpu_ns;
        Self {
            user_ns: cpu_ns - kernel_ns,
            kernel_ns,
            off_cpu_ns,
            queued_ns: thread.sampled.queued_ns.min(off_cpu_ns),
        }
    }
}

/// The same for the mean thread of a team.
#[derive(Clone, Debug)]
pub(crate) struct TeamTime {
    /// Such as `worker-*, mean of 8 threads`.
    pub caption: String,
    pub user: Time,
    pub kernel: Time,
    pub off_cpu: Time,
    pub queued: Time,
}

/// One for each team of sampled threads, the main threads first.
pub(crate) fn team_times(run: &Run, profile: &Profile) -> Vec<TeamTime> {
    let numbers = Numbers::of_sampled_threads(run, profile);
    let of_team = |team: usize| {
        let time = |part: fn(ThreadUse) -> i64| {
            numbers.time_of(team..team + 1, |rank, thread| {
                Some(part(ThreadUse::of(run.ranks()[rank].thread(thread))))
            })
        };
        TeamTime {
            caption: caption(&numbers, team),
            user: time(|it| it.user_ns),
            kernel: time(|it| it.kernel_ns),
            off_cpu: time(|it| it.off_cpu_ns),
            queued: time(|it| it.queued_ns),
        }
    };
    (0..numbers.teams.len()).map(of_team).collect()
}

/// The `most` of those that computed the most, and how many others there are.
pub(crate) fn busy_teams(run: &Run, profile: &Profile, most: usize) -> (Vec<TeamTime>, usize) {
    // Libraries start threads that sleep through the run, and are of no interest.
    const LEAST_SHARE: f64 = 0.01;
    let mut teams = team_times(run, profile);
    teams.sort_by(|a, b| b.user.thread_ns.total_cmp(&a.user.thread_ns));
    let all = teams.len();
    let is_busy =
        |(at, it): &(usize, TeamTime)| *at == 0 || it.user.share + it.kernel.share >= LEAST_SHARE;
    let busy = teams.into_iter().enumerate().filter(is_busy).take(most);
    let busy = Vec::from_iter(busy.map(|(_, team)| team));
    let others = all - busy.len();
    (busy, others)
}

/// Names a team even if it is the only one.
pub(super) fn caption(numbers: &Numbers, team: usize) -> String {
    let (title, caption) = (&numbers.teams[team].title, numbers.caption(team));
    match caption.as_str() {
        "" => title.clone(),
        _ if caption.starts_with(title) => caption,
        statistic => format!("{title}, {statistic}"),
    }
}

impl Samples {
    /// A thread's estimated time in the kernel or off the CPU, by node of the profile. `None` is
    /// outside every region. Which of the two it was, samples cannot tell.
    pub(crate) fn unsampled(
        &self,
        run: &Run,
        profile: &Profile,
        rank: usize,
        thread: ThreadId,
    ) -> Vec<(Option<NodeId>, i64)> {
        let of_thread = run.ranks()[rank].thread(thread);
        let (mut own, mut waited) = (BTreeMap::new(), BTreeMap::new());
        for (node, own_ns, waited_ns) in profile.ranks[rank].spent(thread) {
            own.insert(Some(node), own_ns.saturating_add(waited_ns));
            waited.insert(Some(node), waited_ns);
        }
        let outside = (own.values()).fold(of_thread.sampled.wall_ns, |a, &b| a.saturating_sub(b));
        own.insert(None, outside);

        let mut unexplained = own.clone();
        for count in self.of_thread(rank, thread) {
            let rest = unexplained.entry(count.node).or_default();
            *rest = rest.saturating_sub_unsigned(count.tally.ns);
        }
        unexplained.retain(|_, ns| *ns > 0);
        let all: f64 = unexplained.values().map(|&ns| ns as f64).sum();
        let used = ThreadUse::of(of_thread);
        let scale = (used.kernel_ns + used.off_cpu_ns) as f64 / all;
        // A wait for other threads is no own time, and the likeliest time to be off the CPU.
        let scaled = |(node, ns)| {
            let ns = own[&node].min((ns as f64 * scale).round() as i64);
            (
                node,
                ns.saturating_sub(waited.get(&node).copied().unwrap_or(0)),
            )
        };
        let estimates = unexplained.into_iter().map(scaled);
        estimates.filter(|&(_, ns)| ns > 0).collect()
    }

    /// The same by region, as a row's time, for the `most` regions with the most of it.
    pub(crate) fn unsampled_regions(
        &self,
        numbers: &Numbers,
        most: usize,
    ) -> Vec<(RegionId, Time)> {
        let Numbers { run, profile, .. } = *numbers;
        let mut regions = BTreeMap::<RegionId, BTreeMap<(usize, ThreadId), i64>>::new();
        for (rank, of_rank) in run.ranks().iter().enumerate() {
            for thread in of_rank.thread_ids() {
                for (node, ns) in self.unsampled(run, profile, rank, thread) {
                    let Some(node) = node else { continue };
                    let region = regions.entry(profile.node(node).region());
                    let sum = region.or_default().entry((rank, thread)).or_default();
                    *sum = sum.saturating_add(ns);
                }
            }
        }
        let mut regions = Vec::from_iter(regions.into_iter().filter(|it| run.shows(it.0)));
        regions.sort_by_cached_key(|(_, ns)| ns.values().fold(0_i64, |a, &b| a.saturating_sub(b)));
        regions.truncate(most);
        let wanted = BTreeSet::from_iter(regions.iter().map(|it| it.0));
        let owns = numbers.some_regions(|region| numbers.has_crews() && wanted.contains(&region));
        let rows = regions.into_iter().map(|(region, ns)| {
            let mut time = numbers.time(|rank, thread| ns.get(&(rank, thread)).copied());
            // Threads that work for a call count with their mean, whatever teams they are of.
            let own = owns.binary_search_by_key(&region, |row| row.key);
            if let Some(own) = own.ok().map(|at| owns[at].own).filter(|own| own.crew > 0) {
                let part = (time.thread_ns / own.thread_ns).min(1.0);
                (time.ns, time.share) = (part * own.ns, part * own.share);
            }
            (region, time)
        });
        let mut rows = Vec::from_iter(rows);
        rows.sort_by(|a, b| b.1.ns.total_cmp(&a.1.ns));
        rows
    }

    /// The time in user code that has no samples beyond what chance explains, summed over threads.
    /// A thread that blocks the signal has such time, and so has one that was never seen.
    pub(crate) fn missed_ns(&self, run: &Run) -> i64 {
        // The kernel divides user from kernel time by its ticks, which is itself sampling.
        const TICK_NS: f64 = 1e7;
        let mut missed = self.unseen_ns as f64;
        for rank in run.ranks() {
            let period_ns = rank.sampler().map_or(0, |it| it.period_ns) as f64;
            for thread in &rank.threads {
                let user_ns = ThreadUse::of(thread).user_ns as f64;
                let rest = user_ns - thread.sampled.count as f64 * period_ns;
                let chance = 2.0 * (user_ns * TICK_NS.max(period_ns)).sqrt();
                missed += if rest > chance { rest } else { 0.0 };
            }
        }
        missed as i64
    }
}
