//! The rule about where the time goes.
//!
//! A wait for threads is never a hotspot. Where neither links nor the kernel's account tell that a
//! thread sleeps until its pool is done, the pool still outranks it, as regions compete by thread time.
//! What is quoted is the time that the tables show.

use scope_trace::table::units::{duration, percent};

use super::asleep::Asleep;
use super::callers;
use super::finding::{Finding, Rule};
use super::subject::Subject;
use super::subtree::Subtree;
use crate::analysis::mpi::{is_mpi, is_setup, setup_ns};
use crate::analysis::numbers::Row;

pub const HOTSPOT: Rule = Rule {
    name: "hotspot",
    label: "Hotspot",
    section: "tree",
    advice: "Sample the run, with `SCOPE_SAMPLE=1`, to see which of its lines are hot.",
};

/// A hotspot has at least this part of the run.
pub const HOTSPOT_SHARE: f64 = 0.10;

/// The region with the most own time, and if that is an MPI call, the one with the most outside
/// MPI. With them comes any region that has more, but divides it among the regions inside it.
pub fn hotspots(subject: &Subject, asleep: &Asleep) -> Vec<Finding> {
    let is_wait = |region| subject.is_wait(region) || asleep.has(region);
    let is_work = |region| !is_mpi(subject.run.name_of(region)) && !is_wait(region);
    let computes = |row: &&Row| is_work(row.key);
    // Starting and stopping MPI is no hotspot, and must not hide those of a short run.
    let setup = subject
        .numbers
        .share(setup_ns(subject.run, subject.profile) as f64);
    let least = HOTSPOT_SHARE * (1.0 - setup).max(HOTSPOT_SHARE);
    let hot = || {
        let rows = subject.regions.iter().rev();
        rows.filter(|row| row.own.share >= least && !is_wait(row.key))
            .filter(|row| !is_setup(subject.run.name_of(row.key)))
    };
    let by_thread_time = |a: &&Row, b: &&Row| a.own.thread_ns.total_cmp(&b.own.thread_ns);
    let waiting = hot().max_by(by_thread_time).filter(|row| !computes(row));
    let working = hot().filter(computes).max_by(by_thread_time);
    let rival = working.or_else(|| subject.regions.iter().find(computes));
    let subtree = rival
        .and_then(|rival| Subtree::costliest(subject, rival, least, is_work))
        .filter(|it| !(it.is_whole_program && it.is_at_top && working.is_some()));

    let is_first_outside = |row: &Row| hot().rfind(computes).is_some_and(|it| it.key == row.key);
    let remark = match working.filter(|_| waiting.is_some() && subtree.is_none()) {
        Some(row) if is_first_outside(row) => ", the most outside MPI",
        _ => "",
    };
    let working = working.filter(|row| subtree.as_ref().is_none_or(|it| it.row.key != row.key));
    let mut outside = [
        subtree.as_ref().map(|it| by_total(subject, it.row)),
        working.map(|row| by_own_time(subject, row, remark)),
    ];
    if subtree.is_some_and(|it| it.is_whole_program) {
        outside.reverse();
    }
    let waiting = waiting.map(|row| by_own_time(subject, row, ""));
    Vec::from_iter([waiting].into_iter().chain(outside).flatten())
}

fn by_own_time(subject: &Subject, row: &Row, remark: &str) -> Finding {
    let (name, share) = (subject.quoted(row.key), percent(row.own.share, 1.0));
    let is_total_too = share == percent(row.total.share, 1.0);
    let kind = if is_total_too { "" } else { " in own time" };
    let headline = format!("{name} takes {share} of the run{kind}{remark}.");
    // Where threads work for a call in no call of their own, they share it.
    let per_call_ns = match row.own.thread_ns > row.sum.total_ns as f64 / subject.ranks() as f64 {
        true => row.own.ns / row.calls,
        false => subject.own_sum(row) / row.sum.calls as f64,
    };
    let mut evidence = format!(
        "Its own time is {}{}: {} at {} each.",
        duration(row.own.ns),
        subject.of_time(&row.own),
        subject.calls(row),
        duration(per_call_ns),
    );
    evidence.extend(callers::describe(subject, row).map(|sentence| format!(" {sentence}")));
    hotspot(subject, row, headline, evidence)
}

fn by_total(subject: &Subject, row: &Row) -> Finding {
    let headline = format!(
        "{} takes {} of the run in total, with the regions inside it.",
        subject.quoted(row.key),
        percent(row.total.share, 1.0),
    );
    let has_mpi = (subject.regions.iter()).any(|it| is_mpi(subject.run.name_of(it.key)));
    let besides = if has_mpi { " outside MPI" } else { "" };
    let evidence = format!(
        "Its total is {}{}, and its own time {}. No single region inside it accounts for two \
         thirds of its time{besides}.",
        duration(row.total.ns),
        subject.of_time(&row.total),
        duration(row.own.ns),
    );
    hotspot(subject, row, headline, evidence)
}

fn hotspot(subject: &Subject, row: &Row, headline: String, evidence: String) -> Finding {
    let advice = match (
        is_mpi(subject.run.name_of(row.key)),
        subject.run.is_sampled(),
    ) {
        (true, _) => {
            "Record the MPI calls, with `scope run`, to see whether it waits and for whom."
        }
        (false, true) => "",
        (false, false) => HOTSPOT.advice,
    };
    Finding {
        advice,
        ..subject.finding(HOTSPOT, Some(row.key), headline, evidence)
    }
}
