//! The rules about too few regions, and about regions that get in the way.

use scope_trace::table::units::{counted, duration, percent};

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;
use crate::analysis::numbers::Row;

pub const UNRECORDED: Rule = Rule {
    name: "unrecorded",
    label: "Unrecorded",
    section: "timeline",
    advice: "",
};
const SHORT_CALLS: Rule = Rule {
    name: "short_calls",
    label: "Too short",
    section: "durations",
    advice: "",
};

/// With less of the run in regions than this, the profile cannot say where the time goes.
const COVERED_SHARE: f64 = 0.5;
/// Below this mean, recording is several percent of a call or more.
const SHORT_CALL_NS: f64 = 500.0;
/// Fewer short calls than this distort nothing around them.
const MANY_CALLS: u64 = 1000;

/// A run that is mostly outside its regions, so that none of them explains it. Threads may have
/// taken turns, so only their sum can prove that.
pub fn unrecorded(subject: &Subject) -> Option<Finding> {
    let share = subject.numbers.share(subject.recorded_ns);
    // While only other ranks are in a window, no region of this one could be.
    let in_window = subject.run.time_in_window();
    if share <= 0.0
        || share >= COVERED_SHARE * in_window.map_or(1.0, |ns| subject.numbers.share(ns))
    {
        return None;
    }
    let mut evidence = format!(
        "Regions add up to {}{}{}, {} of its {}.",
        duration(subject.recorded_ns),
        if subject.numbers.is_threaded() {
            " of thread time"
        } else {
            ""
        },
        subject.per_rank(),
        percent(share, 1.0),
        duration(subject.numbers.run_ns as f64),
    );
    if !subject.run.is_sampled() {
        evidence += " Put regions around more of the program to see where the rest goes.";
    }
    let headline = "Most of the run is in no region.".to_owned();
    Some(subject.finding(UNRECORDED, None, headline, evidence))
}

/// The most called of the regions whose calls are not much longer than recording them.
pub fn short_calls(subject: &Subject) -> Option<Finding> {
    let is_short = |row: &&Row| row.sum.calls >= MANY_CALLS && row.per_call_ns() < SHORT_CALL_NS;
    // Nobody placed the regions of MPI calls, so nobody can move them. A throttled one is gone.
    let is_placed = |row: &&Row| {
        !is_mpi(subject.run.name_of(row.key)) && !subject.run.region(row.key).is_throttled
    };
    let short = || subject.regions.iter().filter(is_short).filter(is_placed);
    let row = short().max_by_key(|row| row.sum.calls)?;
    let headline = format!(
        "{} is so short that measuring distorts it.",
        subject.quoted(row.key)
    );
    let mut evidence = format!(
        "Its {} take {} on average, and recording one costs tens of nanoseconds. \
         Put the region around the loop instead. If it is an instrumented procedure, exclude it.",
        subject.calls(row),
        duration(row.per_call_ns()),
    );
    if let others @ 1.. = short().count() as u64 - 1 {
        evidence += &format!(" The same goes for {}.", counted(others, "other region"));
    }
    Some(subject.finding(SHORT_CALLS, Some(row.key), headline, evidence))
}
