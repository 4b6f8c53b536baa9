//! The rules about ranks and threads that hold each other up.

use scope_trace::ids::NodeId;
use scope_trace::table::units::{duration, percent};

use super::finding::{Finding, MOST, Rule, shown};
use super::subject::Subject;
use crate::analysis::mpi::{MpiUse, WaitKind, is_mpi};
use crate::analysis::numbers::Row;

const IMBALANCE: Rule = Rule {
    name: "imbalance",
    label: "Imbalance",
    section: "ranks",
};
/// The section about ranks does not tell threads apart.
pub const THREAD_IMBALANCE: Rule = Rule {
    section: "tree",
    ..IMBALANCE
};
const MPI_WAIT: Rule = Rule {
    name: "mpi_wait",
    label: "MPI wait",
    section: "mpi",
};

/// An imbalance or a wait is reported from this part of the time.
const LOSS: f64 = 0.05;
/// The imbalance must also be more than this.
const UNEVEN: f64 = 0.10;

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

/// The call path that lost the most time to late ranks, if all waits together matter.
pub fn mpi_wait(subject: &Subject, mpi: &MpiUse) -> Option<Finding> {
    // Starting MPI can take most of a short run, and must not hide the waits in the rest.
    let in_mpi_period: f64 = mpi.ranks.iter().map(|rank| rank.run_ns as f64).sum();
    let waited: f64 = mpi.waits.iter().map(|wait| wait.wait_ns as f64).sum();
    let region_of = |node: NodeId| subject.profile.node(node).region();
    let wait = (mpi.waits.iter())
        .filter(|_| waited >= LOSS * in_mpi_period)
        .find(|wait| subject.run.shows(region_of(wait.node)))?;

    let reason = match wait.kind {
        WaitKind::LateSender => "for messages that are sent late",
        WaitKind::Collective => "for other ranks to arrive",
    };
    let (region, part) = (region_of(wait.node), percent(wait.caused_part(), 1.0));
    let culprit = (wait.caused_part() >= MOST).then_some(wait.caused_by);
    let (blame, cause) = match culprit {
        Some(rank) => (
            format!(", above all for rank {rank}"),
            format!("Rank {rank} caused {part} of that."),
        ),
        None => (
            String::new(),
            format!(
                "The largest part of that, {part}, was a wait for rank {}.",
                wait.caused_by
            ),
        ),
    };
    let evidence = format!(
        "On the call path {}, it waited {}{}, {} of the run. {cause} All waits together are {} of the run.",
        subject.chain(subject.outwards(wait.node)),
        duration(wait.row_wait_ns as f64),
        subject.of_team(wait.team),
        percent(wait.share, 1.0),
        percent(mpi.wait_share, 1.0),
    );
    Some(Finding {
        rule: MPI_WAIT,
        headline: format!("{} waits {reason}{blame}.", subject.quoted(region)),
        evidence,
        region: Some(region),
        node: Some(wait.node),
        location: subject.location(wait.node),
        rank: culprit,
    })
}
