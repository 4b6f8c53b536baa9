//! Sorts threads into groups that share a table, and combines the numbers of a group's members.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use scope_trace::table::{Across, Spread, units};
use scope_trace::tree::Stats;

use super::paths::Profile;
use crate::run::{Rank, Run};

/// Which threads share a tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Threads {
    /// The main threads, and then each pool of threads whose names differ only in their digits
    #[default]
    Grouped,
    /// Each thread apart, combined only with its like on the other ranks
    Each,
    /// All of a rank's threads added up, which can exceed the wall time
    Merged,
}

/// What rows are ordered by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Total,
    Own,
    Calls,
    /// By the mean duration of a call
    Mean,
    /// By the longest call
    Max,
    Name,
    /// By the time of the first call
    First,
}

/// Threads or ranks whose numbers are combined.
#[derive(Default)]
pub(crate) struct Group {
    /// Which threads these are. Empty if they are all there are.
    pub title: String,
    /// Whether its members are ranks, and not threads of which a rank can have many.
    pub is_by_rank: bool,
    pub members: usize,
    /// The calls of each member by node or region.
    shares: Vec<(u32, Stats)>,
}

impl Group {
    pub(crate) fn of_ranks(ranks: impl Iterator<Item = Vec<(u32, Stats)>>) -> Self {
        let mut group = Self {
            is_by_rank: true,
            ..Self::default()
        };
        ranks.for_each(|shares| group.add(&shares));
        group
    }

    fn add(&mut self, shares: &[(u32, Stats)]) {
        self.members += 1;
        self.shares.extend(shares);
    }

    /// Says what the numbers in the group's table are, unless that is plain.
    pub(crate) fn caption(&self, across: Across) -> Option<String> {
        let noun = if self.is_by_rank { "rank" } else { "thread" };
        let combined = format!("{across} of {}", units::counted(self.members as u64, noun));
        match (self.title.as_str(), self.members) {
            ("", 1) => None,
            ("", _) => Some(combined),
            (title, 1) => Some(title.to_owned()),
            (title, _) => Some(format!("{title}, {combined}")),
        }
    }

    /// One row for each node or region, in their order.
    pub(crate) fn rows(&mut self, across: Across) -> Vec<Row> {
        self.shares.sort_unstable_by_key(|&(key, _)| key);
        let row = |shares: &[(u32, Stats)]| {
            let values = |value: fn(&Stats) -> f64| shares.iter().map(move |(_, s)| value(s));
            let mut sum = Stats::default();
            shares.iter().for_each(|(_, stats)| sum.add(stats));
            Row {
                key: shares[0].0,
                calls: across.of(values(|stats| stats.calls as f64), self.members),
                total_ns: across.of(values(|stats| stats.total_ns as f64), self.members),
                own_ns: across.of(values(|stats| stats.exclusive_ns as f64), self.members),
                spread: Spread::of(values(|stats| stats.total_ns as f64), self.members),
                sum,
            }
        };
        self.shares.chunk_by(|a, b| a.0 == b.0).map(row).collect()
    }
}

/// A node or a region, combined over the members of a group.
pub(crate) struct Row {
    pub key: u32,
    pub calls: f64,
    pub total_ns: f64,
    pub own_ns: f64,
    /// Of the members' totals.
    pub spread: Spread,
    /// Of all the members' calls.
    pub sum: Stats,
}

impl Row {
    pub(crate) fn mean_ns(&self) -> f64 {
        self.sum.total_ns as f64 / self.sum.calls as f64
    }

    /// Ascending in the order that `sort` asks for, and by name on a tie.
    pub(crate) fn order<'a>(&self, sort: Sort, name: &'a str) -> (Reverse<i64>, &'a str) {
        // Numbers that are not negative are in the same order as their bits.
        let bits = |value: f64| value.max(0.0).to_bits() as i64;
        let value = match sort {
            Sort::Total => bits(self.total_ns),
            Sort::Own => bits(self.own_ns),
            Sort::Calls => bits(self.calls),
            Sort::Mean => bits(self.mean_ns()),
            Sort::Max => self.sum.max_ns,
            Sort::First => self.sum.first_start.saturating_neg(),
            Sort::Name => 0,
        };
        (Reverse(value), name)
    }
}

/// The groups that have calls, the main threads first, each with its members' calls by node.
pub(crate) fn of_threads(run: &Run, profile: &Profile, threads: Threads) -> Vec<Group> {
    if threads == Threads::Merged {
        let mut all =
            Group::of_ranks((0..run.ranks().len()).map(|rank| profile.nodes_of_rank(rank)));
        all.title = "all threads added up".to_owned();
        return vec![all];
    }
    let mut mains = Group {
        title: "main thread".to_owned(),
        is_by_rank: true,
        ..Group::default()
    };
    let mut others = BTreeMap::<_, Group>::new();
    for (rank, shares) in run.ranks().iter().zip(&profile.ranks) {
        let main = rank.main_thread();
        mains.add(main.map_or(&[], |main| &shares.threads[main]));
        for (thread, shares) in shares.threads.iter().enumerate() {
            if Some(thread) != main && !shares.is_empty() {
                others
                    .entry(key(rank, thread, threads))
                    .or_default()
                    .add(shares);
            }
        }
    }
    if others.is_empty() {
        mains.title.clear();
    }
    let is_by_rank = threads == Threads::Each;
    let others = others.into_iter().map(|((_, title), group)| Group {
        title,
        is_by_rank,
        ..group
    });
    std::iter::once(mains).chain(others).collect()
}

/// What tells a thread's group from the others: a place in their order, and a title.
fn key(rank: &Rank, thread: usize, threads: Threads) -> (usize, String) {
    let name = &rank.threads[thread].name;
    match threads {
        Threads::Each if name.is_empty() => (thread, format!("thread {thread}")),
        Threads::Each => (thread, format!("thread {thread} ({name})")),
        _ if name.is_empty() => (1, "unnamed threads".to_owned()),
        _ => (0, without_numbers(name)),
    }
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
