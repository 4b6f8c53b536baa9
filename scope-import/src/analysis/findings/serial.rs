//! The rule about a region that runs while no other thread is in any.
//!
//! A thread that enters no region leaves no trace, so the rule can only suspect serial code.
//! Where OpenMP was recorded, `openmp` measures it instead.

use scope_trace::table::units::{counted, duration, percent};

use super::asleep::Asleep;
use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::idle::Alone;
use crate::analysis::mpi::is_mpi;
use crate::analysis::numbers::Member;

pub const SERIAL: Rule = Rule {
    name: "serial",
    label: "Serial?",
    section: "timeline",
    advice: "If the other threads do idle, share that work among them.",
};

/// A region is reported when it runs alone for this part of the run.
pub const SERIAL_SHARE: f64 = 0.10;
/// Threads that together work less than this part of the run are helpers, not idle workers.
const WORKER_SHARE: f64 = 0.05;

/// The region that runs alone for longest.
pub fn serial_region(subject: &Subject, alone: &Alone, asleep: &Asleep) -> Option<Finding> {
    let (numbers, threads) = (&subject.numbers, &subject.profile.ranks[alone.rank].threads);
    let calls = alone
        .workers
        .iter()
        .flat_map(|&thread| &threads[thread.index()]);
    let worked = calls.map(|(_, stats)| stats.exclusive_ns as f64).sum();
    // One of a pool that outlasts the others is a straggler, which is another rule's matter.
    let is_watched = |it: &&Member| it.rank == alone.rank && it.threads.contains(&alone.thread);
    let mut members = numbers.teams.iter().flat_map(|team| &team.members);
    if numbers.share(worked) <= WORKER_SHARE || members.find(is_watched)?.side_by_side > 1 {
        return None;
    }

    let (row, time) = (subject.regions.iter())
        .filter(|row| !is_mpi(subject.run.name_of(row.key)) && !asleep.has(row.key))
        .map(|row| (row, alone.by_region[row.key.index()] as f64))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|&(_, time)| numbers.share(time) >= SERIAL_SHARE)?;
    let share = percent(row.own.share, 1.0);
    let headline = format!(
        "{} takes {share} of the run{}, and for {} of it no other thread is in a region.",
        subject.quoted(row.key),
        if share == percent(row.total.share, 1.0) {
            ""
        } else {
            " in own time"
        },
        if 2.0 * time > row.own.spread.max {
            "most"
        } else {
            "part"
        },
    );
    let rank = subject.run.ranks()[alone.rank].id();
    let evidence = format!(
        "For {} of its own time{}, {} recorded nothing. The trace cannot tell whether they idled, \
         were being woken or joined, or ran code that enters no region, such as an OpenMP loop \
         (SCOPE_OPENMP=1 records those).",
        duration(time),
        subject.on_rank(rank),
        counted(alone.workers.len() as u64, "other thread"),
    );
    Some(Finding {
        rank: Some(rank),
        ..subject.finding(SERIAL, Some(row.key), headline, evidence)
    })
}
