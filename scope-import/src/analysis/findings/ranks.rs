//! The rules about ranks and threads that hold each other up.

use scope_trace::table::units::{duration, percent};

use super::finding::{Finding, Rule, shown};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;
use crate::analysis::numbers::Row;

const IMBALANCE: Rule = Rule {
    name: "imbalance",
    label: "Imbalance",
    section: "ranks",
    advice: "Divide that region's work by its cost and not by its size.",
};
/// The section about ranks does not tell threads apart.
pub const THREAD_IMBALANCE: Rule = Rule {
    section: "tree",
    ..IMBALANCE
};

/// An imbalance or a wait is reported from this part of the time.
pub const LOSS: f64 = 0.05;
/// The imbalance must also be more than this.
pub const UNEVEN: f64 = 0.10;

/// The region whose slowest rank or thread is furthest behind the mean.
pub fn imbalance(subject: &Subject) -> Option<Finding> {
    let Subject { run, numbers, .. } = subject;
    let excess = |row: &Row| row.own.spread.max - row.own.spread.mean;
    let (row, imbalance) = (subject.regions.iter())
        .filter(|row| !is_mpi(run.name_of(row.key)) && numbers.share(excess(row)) >= LOSS)
        .filter(|row| !subject.is_wait(row.key))
        .filter_map(|row| Some((row, row.own.imbalance.filter(|&it| it > UNEVEN)?)))
        .max_by(|a, b| excess(a.0).total_cmp(&excess(b.0)))?;

    let team = &numbers.teams[row.own.team];
    let member = &team.members[row.own.slowest];
    let rank = &run.ranks()[member.rank];
    let (name, more) = (subject.quoted(row.key), percent(imbalance, 1.0));
    // A rank may have done in other threads what this team's thread did not.
    let is_of_ranks =
        !team.is_pool() && row.own.crew < 2 && row.own.spread.sum >= subject.own_sum(row).round();
    let (rule, who, peer) = if is_of_ranks {
        (IMBALANCE, format!("Rank {}", rank.id()), "rank")
    } else {
        let who = format!("One thread{}", subject.on_rank(rank.id()));
        (THREAD_IMBALANCE, who, "thread of its team")
    };
    let headline = format!("{who} spends {more} more own time in {name} than the average {peer}.");
    let thread = match member.threads[..] {
        _ if row.own.crew > 0 => row.own.slowest_helper,
        [thread] => Some(thread),
        _ => None,
    };
    let thread = (thread.filter(|_| !is_of_ranks)).map_or(String::new(), |it| {
        format!(" on {}", shown(&rank.thread_label(it)))
    });
    let evidence = format!(
        "That is {}{thread}, against {}{}. An even split would save up to {}, {} of the run.",
        duration(row.own.spread.max),
        duration(row.own.ns),
        subject.of_time(&row.own),
        duration(excess(row)),
        percent(numbers.share(excess(row)), 1.0),
    );
    Some(Finding {
        rank: Some(rank.id()),
        ..subject.finding(rule, Some(row.key), headline, evidence)
    })
}
