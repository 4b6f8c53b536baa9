//! The rule about a region that runs while the other threads have nothing to do.

use scope_trace::table::units::{counted, duration, percent};

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::idle::Alone;
use crate::analysis::mpi::is_mpi;

const SERIAL: Rule = Rule {
    name: "serial",
    label: "Serial",
    section: "timeline",
};

/// A region is reported when it runs alone for this part of its rank's time.
const SERIAL_SHARE: f64 = 0.10;
/// Threads that together work less than this part of the time are helpers, not idle workers.
const WORKER_SHARE: f64 = 0.05;

/// The region that runs alone for longest.
pub fn serial_region(subject: &Subject, alone: &Alone) -> Option<Finding> {
    let (index, workers) = (alone.rank, &alone.workers);
    let rank = &subject.run.ranks()[index];
    let shares = workers
        .iter()
        .flat_map(|&thread| &subject.profile.ranks[index].threads[thread]);
    let worked: f64 = shares.map(|(_, stats)| stats.exclusive_ns as f64).sum();
    let whole = rank.span().end.abs_diff(rank.span().start) as f64;
    if worked <= WORKER_SHARE * whole {
        return None;
    }

    let candidates = subject
        .regions
        .iter()
        .filter(|(region, _)| !is_mpi(subject.run.name(*region)));
    let times = candidates.map(|&(region, _)| (alone.by_region[region as usize], region));
    let (time, region) = times
        .max()
        .filter(|&(time, _)| time as f64 >= SERIAL_SHARE * whole)?;
    let headline = format!(
        "{} runs on one thread for {} of the run, while the others idle.",
        subject.quoted(region),
        percent(time as f64, whole),
    );
    let evidence = format!(
        "For {} of its own time{}, {} recorded no work. That is serial code, the cost of \
         waking and joining threads, or threaded code that enters no region.",
        duration(time as f64),
        subject.on_rank(rank.id),
        counted(workers.len() as u64, "other thread"),
    );
    Some(Finding {
        rank: Some(rank.id),
        ..subject.finding(SERIAL, Some(region), headline, evidence)
    })
}
