//! Sorts threads into teams: the sets of like threads that a time is the mean of.

use std::collections::{BTreeMap, BTreeSet};

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::table::units::{count, counted};
use scope_trace::table::{Across, Spread};

use super::jobs::Jobs;
use crate::analysis::profile::Profile;
use crate::run::{Run, relays};

/// Which threads are a team. The main threads of all ranks always are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grouping {
    /// Threads whose names differ only in their digits.
    Pools,
    /// Each thread and its like on the other ranks.
    Each,
}

/// Like threads, on all ranks.
#[derive(Debug)]
pub(crate) struct Team {
    /// Such as `main thread` or `worker-*`.
    pub title: String,
    pub is_main: bool,
    /// Whether its threads are started as work comes in. Nobody shared that work out among them,
    /// so they have no imbalance.
    pub is_on_demand: bool,
    /// In order of rank.
    pub members: Vec<Member>,
    /// How many ranks the run has.
    ranks: usize,
    /// How many of them have no thread in the team. Each counts as one that spent no time.
    idle_ranks: usize,
}

/// A thread, or several that followed one another. A program that starts 4 new threads in each of
/// 100 steps has 4 members, and not 400 that each work for a hundredth of the run.
#[derive(Debug)]
pub(crate) struct Member {
    /// Index into [`Run::ranks`].
    pub rank: usize,
    /// Indices into [`Rank::threads`](crate::Rank::threads).
    pub threads: Vec<ThreadId>,
    /// How many members the team has on this rank.
    pub side_by_side: usize,
}

impl Team {
    /// How many values a statistic over the team has.
    pub(crate) fn size(&self) -> usize {
        self.members.len() + self.idle_ranks
    }

    /// Whether it has several members on one rank. If not, its members stand for the ranks.
    pub(crate) fn is_pool(&self) -> bool {
        self.size() > self.ranks
    }

    /// How many threads it had in all.
    fn threads(&self) -> usize {
        self.members.iter().map(|it| it.threads.len()).sum()
    }

    /// Such as `mean of 4 ranks`, unless the team is a single thread.
    pub(super) fn statistic(&self, across: Across) -> Option<String> {
        let ranks = counted(self.ranks as u64, "rank");
        let mut threads = counted(self.members.len() as u64, "thread");
        if self.threads() > self.members.len() {
            threads += &format!(" at a time ({} in all)", count(self.threads() as u64));
        }
        match (self.ranks, self.is_pool()) {
            (1, false) => (self.threads() > 1).then_some(threads),
            (1, true) if self.is_on_demand => {
                Some(format!("{across} of {threads}, started on demand"))
            }
            (1, true) => Some(format!("{across} of {threads}")),
            (_, false) => Some(format!("{across} of {ranks}")),
            (_, true) => Some(format!("{across} of {threads} on {ranks}")),
        }
    }

    /// Of the members' `times`, where those without one count as 0. The mean is taken within each
    /// rank and then over the ranks, so that a rank with more threads weighs no more.
    pub(super) fn spread(&self, times: &[(usize, f64)]) -> Spread {
        let member = |time: &(usize, f64)| &self.members[time.0];
        let by_rank = times.chunk_by(|a, b| member(a).rank == member(b).rank);
        let means = by_rank.map(|times| {
            times.iter().map(|it| it.1).sum::<f64>() / member(&times[0]).side_by_side as f64
        });
        Spread {
            mean: Spread::of(means, self.ranks).mean,
            ..Spread::of(times.iter().map(|it| it.1), self.size())
        }
    }
}

/// What tells teams apart, in the order that they are shown.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Main,
    Pool(String, Option<RegionId>),
    Unnamed(Option<RegionId>),
    Thread(ThreadId, String),
}

/// The teams of the threads that count, which `counts` knows by their rank's index and their own.
pub(super) fn teams(
    run: &Run,
    profile: &Profile,
    grouping: Grouping,
    counts: impl Fn(usize, ThreadId) -> bool,
) -> Vec<Team> {
    let jobs = Jobs::new(run, profile, "");
    let shared = shared_names(run).map(|name| (name, Jobs::new(run, profile, name)));
    let shared = BTreeMap::from_iter(shared);
    let mut teams = BTreeMap::<Key, (usize, Vec<Member>)>::new();
    for (index, rank) in run.ranks().iter().enumerate() {
        let mut alike = BTreeMap::<Key, Vec<ThreadId>>::new();
        for thread in rank.thread_ids().filter(|&it| counts(index, it)) {
            let name = &rank.thread(thread).name;
            let key = match grouping {
                _ if rank.thread(thread).is_main => Key::Main,
                Grouping::Each => Key::Thread(thread, name.clone()),
                Grouping::Pools if name.is_empty() => Key::Unnamed(jobs.of(index, thread)),
                Grouping::Pools => {
                    let job = shared.get(&**name).and_then(|jobs| jobs.of(index, thread));
                    Key::Pool(without_numbers(name), job)
                }
            };
            alike.entry(key).or_default().push(thread);
        }
        for (key, threads) in alike {
            let (busy_ranks, members) = teams.entry(key).or_default();
            let relays = relays(threads.into_iter().map(|it| (it, rank.thread(it).life())));
            let side_by_side = relays.len();
            *busy_ranks += 1;
            members.extend(relays.into_iter().map(|threads| Member {
                rank: index,
                threads,
                side_by_side,
            }));
        }
    }
    let ranks = run.ranks().len();
    let team = |(key, (busy_ranks, members)): (Key, (usize, Vec<Member>))| Team {
        is_on_demand: matches!(&key, Key::Pool(name, _) if is_on_demand(run, name, &members)),
        is_main: key == Key::Main,
        title: match key {
            Key::Main => "main thread".to_owned(),
            Key::Pool(pattern, None) => pattern,
            Key::Pool(name, Some(job)) => format!("{name} in {}", run.name_of(job)),
            Key::Unnamed(None) => "unnamed threads".to_owned(),
            Key::Unnamed(Some(job)) => format!("unnamed threads in {}", run.name_of(job)),
            Key::Thread(thread, name) if name.is_empty() => format!("thread {thread}"),
            Key::Thread(thread, name) => format!("thread {thread} ({name})"),
        },
        members,
        ranks,
        idle_ranks: ranks - busy_ranks,
    };
    teams.into_iter().map(team).collect()
}

/// The names without digits that several threads of a rank have, up to a number that is cheap.
fn shared_names(run: &Run) -> impl Iterator<Item = &str> {
    const MOST: usize = 64;
    let mut shared = BTreeSet::new();
    for rank in run.ranks() {
        let mut seen = BTreeSet::new();
        let names = rank.threads.iter().map(|thread| thread.name.as_str());
        shared.extend(names.filter(|&name| !seen.insert(name)));
    }
    let is_plain = |name: &&str| !name.is_empty() && **name == without_numbers(name);
    shared.into_iter().filter(is_plain).take(MOST)
}

/// Whether some members of a pool were there for less than half as long as another. That could be
/// a lack of work too, unless threads were replaced, or are known to be made as they are needed.
fn is_on_demand(run: &Run, name: &str, members: &[Member]) -> bool {
    let lives = members.iter().map(|member| {
        let rank = &run.ranks()[member.rank];
        let lives = member.threads.iter().map(|&it| rank.thread(it).life());
        lives.fold(0_i64, |sum, it| {
            sum.saturating_add(it.end.saturating_sub(it.start))
        })
    });
    let counts = members.iter().map(|member| member.threads.len());
    let come_and_go = name.starts_with("tokio-") || counts.clone().min() < counts.max();
    let is_pool = members.iter().any(|member| member.side_by_side > 1);
    is_pool && come_and_go && lives.clone().min() < lives.max().map(|longest| longest / 2)
}

/// `worker-12` as `worker-*`.
fn without_numbers(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.chars() {
        match character {
            '0'..='9' if pattern.ends_with('*') => {}
            '0'..='9' => pattern.push('*'),
            other => pattern.push(other),
        }
    }
    pattern
}
