//! The rules about single regions: where the time goes, and where measuring gets in the way.

use scope_trace::table::units::{count, counted, duration, percent};
use scope_trace::tree::Stats;

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;

const UNRECORDED: Rule = Rule {
    name: "unrecorded",
    label: "Unrecorded",
    section: "timeline",
};
const HOTSPOT: Rule = Rule {
    name: "hotspot",
    label: "Hotspot",
    section: "tree",
};
const SHORT_CALLS: Rule = Rule {
    name: "short_calls",
    label: "Too short",
    section: "durations",
};

/// With less of the run in regions than this, the profile cannot say where the time goes.
const COVERED_SHARE: f64 = 0.5;
/// A hotspot has at least this part of the run.
const HOTSPOT_SHARE: f64 = 0.10;
/// Below this mean, recording is several percent of a call or more.
const SHORT_CALL_NS: f64 = 500.0;
/// Fewer short calls than this distort nothing around them.
const MANY_CALLS: u64 = 1000;

/// A run that is mostly outside its regions, so that none of them explains it.
pub fn unrecorded(subject: &Subject) -> Option<Finding> {
    let (recorded, wall) = (subject.recorded_per_rank(), subject.wall_ns() as f64);
    if recorded <= 0.0 || recorded >= COVERED_SHARE * wall {
        return None;
    }
    let evidence = format!(
        "Regions add up to {}{}, {} of its {}. Put regions around more of the program to see \
         where the rest goes.",
        duration(recorded),
        subject.per_rank_suffix(),
        percent(recorded, wall),
        duration(wall),
    );
    let headline = "Most of the run is in no region.".to_owned();
    Some(subject.finding(UNRECORDED, None, headline, evidence))
}

/// The region with the most own time and, if that is an MPI call, the one with the most outside MPI.
pub fn hotspots(subject: &Subject) -> Vec<Finding> {
    let least = HOTSPOT_SHARE * subject.whole().0;
    let is_hot = |(_, stats): &&(u32, Stats)| {
        stats.exclusive_ns > 0 && subject.per_rank(stats.exclusive_ns) >= least
    };
    let mut hot = subject.regions.iter().take_while(is_hot);
    let computes = |(region, _): &&(u32, Stats)| !is_mpi(subject.run.name(*region));
    let Some(first) = hot.next() else {
        return Vec::new();
    };
    let mut findings = vec![hotspot(subject, first, "")];
    if !computes(&first) {
        findings.extend(
            hot.find(computes)
                .map(|next| hotspot(subject, next, ", the most outside MPI")),
        );
    }
    findings
}

fn hotspot(subject: &Subject, &(region, stats): &(u32, Stats), remark: &str) -> Finding {
    let own = stats.exclusive_ns as f64;
    let (whole, of) = subject.whole();
    let (name, share) = (
        subject.quoted(region),
        percent(subject.per_rank(stats.exclusive_ns), whole),
    );
    let mut evidence = format!(
        "Its own time is {}{}: {} at {} each.",
        duration(subject.per_rank(stats.exclusive_ns)),
        subject.per_rank_suffix(),
        counted(stats.calls, "call")
            + if subject.ranks() > 1 {
                " over all ranks"
            } else {
                ""
            },
        duration(own / stats.calls as f64),
    );
    if let Some(node) = subject.costliest_path(region)
        && let Some(callers) = subject.callers(node)
    {
        let part = match subject.profile.nodes()[node as usize].stats.exclusive_ns {
            all if all == stats.exclusive_ns => "All".to_owned(),
            part => percent(part as f64, own),
        };
        evidence += &format!(" {part} of it is under {callers}.");
    }
    let headline = format!("{name} takes {share} of {of}{remark}.");
    subject.finding(HOTSPOT, Some(region), headline, evidence)
}

/// The most called of the regions whose calls are not much longer than recording them.
pub fn short_calls(subject: &Subject) -> Option<Finding> {
    let mean = |stats: &Stats| stats.total_ns as f64 / stats.calls as f64;
    let is_short =
        |(_, stats): &&(u32, Stats)| stats.calls >= MANY_CALLS && mean(stats) < SHORT_CALL_NS;
    // Nobody placed the regions of MPI calls, so nobody can move them.
    let is_placed = |(region, _): &&(u32, Stats)| !is_mpi(subject.run.name(*region));
    let short = || subject.regions.iter().filter(is_short).filter(is_placed);
    let (region, stats) = short().max_by_key(|(_, stats)| stats.calls)?;
    let headline = format!(
        "{} is so short that measuring distorts it.",
        subject.quoted(*region)
    );
    let mut evidence = format!(
        "Its {} calls take {} on average, and recording one costs tens of nanoseconds. \
         Put the region around the loop instead.",
        count(stats.calls),
        duration(mean(stats)),
    );
    if let others @ 1.. = short().count() as u64 - 1 {
        evidence += &format!(" The same goes for {}.", counted(others, "other region"));
    }
    Some(subject.finding(SHORT_CALLS, Some(*region), headline, evidence))
}
