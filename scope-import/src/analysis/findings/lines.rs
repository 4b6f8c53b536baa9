//! What samples add to the findings: the line behind a hotspot, what ran outside the regions, and
//! whether the time went somewhere that has no lines at all.

use scope_trace::Location;
use scope_trace::ids::{FunctionId, RegionId};
use scope_trace::openmp::Construct;
use scope_trace::table::units::{count, counted, duration, percent};

use super::cpus::{self, FIND_FREE_CPUS};
use super::finding::{Finding, MOST, Rule, shown};
use super::hotspots::{HOTSPOT, HOTSPOT_SHARE};
use super::regions::UNRECORDED;
use super::subject::Subject;
use crate::analysis::mpi::{is_mpi, is_setup};
use crate::analysis::samples::{Count, Samples, Tally, team_times};
use crate::analysis::scheduling::has_queue_times;
use crate::input::symbols::Names;
use crate::run::Run;

const UNSAMPLED: Rule = Rule {
    name: "unsampled",
    label: "Not computing",
    section: "tree",
    advice: "Look for file access, sleeps, locks and page faults. `strace -c` counts the system calls.",
};

/// Fewer samples than this name nothing with any confidence.
const FEWEST_SAMPLES: u64 = 10;
/// How many of the functions outside the regions are named.
const NAMED_FUNCTIONS: usize = 3;
/// A line is said to be hot for what it calls from this part of its samples.
const CALLEE_SHARE: f64 = 0.5;
/// A line with less of a finding's samples is not worth tuning.
const NOTABLE_LINE: f64 = 0.05;
const CALL_LESS: &str = "Make that call less often, for instance by moving it out of a loop.";

/// Completes the findings about regions, and adds those that only samples can make.
pub fn add_lines(subject: &Subject, samples: &Samples, findings: &mut Vec<Finding>) {
    let run = subject.run;
    let is_placed = |region: RegionId| !is_mpi(run.name_of(region));
    // To someone who marked no region, it is no news that the run is outside them.
    let has_regions =
        (run.region_ids()).any(|it| is_placed(it) && Construct::of(run.name_of(it)).is_none());
    findings.retain(|finding| has_regions || finding.rule != UNRECORDED);

    let mut has_line = false;
    for finding in findings.iter_mut() {
        match (finding.rule, finding.region) {
            (UNRECORDED, _) => name_outside(subject, samples, finding),
            (HOTSPOT, Some(region)) if is_placed(region) => {
                has_line |= name_inside(subject, samples, region, finding);
            }
            _ => {}
        }
    }
    if !has_line && let Some((finding, ns)) = hot_function(subject, samples) {
        // A region leads the functions that may lie in it, but an MPI call only if it took longer.
        let leads = |region| {
            is_placed(region) || subject.row(region).is_some_and(|it| it.own.thread_ns >= ns)
        };
        let earlier = |it: &&Finding| {
            it.rule == UNRECORDED || it.rule == HOTSPOT && it.region.is_none_or(leads)
        };
        findings.insert(findings.iter().take_while(earlier).count(), finding);
    }
    findings.splice(..0, unsampled(subject, samples));
}

/// Points a region's finding at its hottest line, and returns whether there was one.
fn name_inside(
    subject: &Subject,
    samples: &Samples,
    region: RegionId,
    finding: &mut Finding,
) -> bool {
    let mut is_inside = Vec::<bool>::new();
    for node in subject.profile.nodes() {
        let is_nested = node.parent.is_some_and(|parent| is_inside[parent as usize]);
        is_inside.push(node.region() == region || is_nested);
    }
    // The finding is about its own time if that is what is large, and otherwise about its total.
    let is_own = subject
        .row(region)
        .is_some_and(|it| it.own.share >= HOTSPOT_SHARE);
    let keep = |count: &Count| match is_own {
        true => count.region(subject.profile) == Some(region),
        false => count.node.is_some_and(|node| is_inside[node.index()]),
    };
    // A line must not take the blame for a region that mostly sleeps.
    let unsampled = samples.unsampled_regions(&subject.numbers, usize::MAX);
    let own_ns = subject.row(region).map_or(0.0, |row| row.own.ns);
    let unseen_ns = (unsampled.iter().find(|(it, _)| *it == region))
        .map(|(_, time)| time.ns)
        .filter(|ns| is_own && 2.0 * ns >= own_ns);
    if let Some(ns) = unseen_ns {
        finding.evidence += &format!(
            " An estimated {} of it is in the kernel or off the CPU, which no line shows.",
            duration(ns),
        );
    }
    let has_line = point_at_line(subject.run, samples, keep, "Its hottest line is", finding);
    if unseen_ns.is_some_and(|ns| !cpus::may_explain(subject, ns)) {
        finding.advice = UNSAMPLED.advice;
    }
    has_line
}

fn name_outside(subject: &Subject, samples: &Samples, finding: &mut Finding) {
    let (run, is_outside) = (subject.run, |count: &Count| count.node.is_none());
    let outside = samples.tally(is_outside);
    if outside.samples < FEWEST_SAMPLES {
        finding.evidence +=
            " Hardly a sample is outside them, so the rest is not spent in user code.";
        return;
    }
    let rows = samples.functions(run, is_outside);
    let rows = rows
        .iter()
        .take(NAMED_FUNCTIONS)
        .filter(|row| row.own.samples > 0);
    let named = rows.map(|row| {
        format!(
            "{} ({})",
            quoted(run, row.function),
            about(row.own, outside)
        )
    });
    finding.evidence += &format!(
        " Of the {} outside them, the most are in {}.",
        counted(outside.samples, "sample"),
        Vec::from_iter(named).join(", "),
    );
    point_at_line(
        run,
        samples,
        is_outside,
        "The hottest line there is",
        finding,
    );
}

/// The function with the most samples outside MPI calls, and its CPU time on the mean rank.
fn hot_function(subject: &Subject, samples: &Samples) -> Option<(Finding, f64)> {
    let run = subject.run;
    let computes = |count: &Count| {
        let region = count.region(subject.profile);
        region.is_none_or(|region| !is_mpi(run.name_of(region)))
    };
    let rows = samples.functions(run, computes);
    let is_shown =
        |function| function != Names::CUT && run.filter.shows(&run.names().function(function).name);
    let row = rows.iter().find(|row| is_shown(row.function))?;
    if row.own.samples < FEWEST_SAMPLES || row.own.share(samples.all) < HOTSPOT_SHARE {
        return None;
    }
    let is_in_it = |count: &Count| samples.stacks.frame(count.stack).function == row.function;
    let has_more_in_mpi = samples.tally(is_in_it) != row.own;
    let headline = format!(
        "{} takes {} of the sampled CPU time{}.",
        quoted(run, row.function),
        about(row.own, samples.all),
        if has_more_in_mpi {
            ", not counting MPI calls"
        } else {
            ""
        },
    );
    let evidence = format!(
        "It has {} of {}.",
        count(row.own.samples),
        counted(samples.all.samples, "sample"),
    );
    let mut finding = subject.finding(HOTSPOT, None, headline, evidence);
    let function = run.names().function(row.function);
    if function.lacks_debug_info && !function.is_named {
        finding.evidence += &format!(
            " That is all the code without a name in {}, which may be many functions.",
            shown(&function.library),
        );
    }
    let has_source = samples.stacks.is_programs(row.function) && function.declared.is_some();
    finding.advice =
        "Build it with `-g`, or install its debug symbols, to see which lines are hot.";
    let opening = match has_source {
        true => "Its hottest line is",
        false => "The line that calls it most is",
    };
    let keep = |count: &Count| computes(count) && is_in_it(count);
    if point_at_line(run, samples, keep, opening, &mut finding) && !has_source {
        finding.advice = CALL_LESS;
    }
    if row.function == Names::SCOPE {
        finding.evidence += " That time is the profiler's own.";
        finding.advice = "Record fewer calls: the program itself does not spend this time.";
    }
    Some((finding, row.own.ns as f64 / subject.ranks() as f64))
}

/// Adds a sentence on the hottest line of the counts that `keep` accepts, if they are enough.
fn point_at_line(
    run: &Run,
    samples: &Samples,
    keep: impl Fn(&Count) -> bool,
    opening: &str,
    finding: &mut Finding,
) -> bool {
    let all = samples.tally(&keep);
    let rows = samples.lines(run, |count| keep(count).then_some(()));
    let Some(row) = rows.first().filter(|_| all.samples >= FEWEST_SAMPLES) else {
        return false;
    };
    let location = Location::new(run.names().file(row.line.file), Some(row.line.line));
    finding.evidence += &format!(
        " {opening} {} in {}, with {} of these {}",
        shown(&run.names().brief(row.line)),
        quoted(run, row.function),
        about(row.own, all),
        counted(all.samples, "sample"),
    );
    let callee = row
        .callee
        .filter(|it| it.1.share(row.own) >= CALLEE_SHARE && it.1 != all);
    if let Some((callee, _)) = callee {
        finding.evidence += &format!(", mostly in its call of {}", quoted(run, callee));
    }
    finding.evidence.push('.');
    finding.location = Some(location);
    finding.advice = match callee {
        _ if row.own.share(all) < NOTABLE_LINE => {
            "Look in the flame graph for whole calls that can be saved: no single line matters."
        }
        Some(_) => CALL_LESS,
        None => {
            "Check that this loop is vectorised, reads memory in order, and computes nothing twice."
        }
    };
    true
}

/// A run in which even the busiest threads are mostly in the kernel or off the CPU.
fn unsampled(subject: &Subject, samples: &Samples) -> Option<Finding> {
    let teams = team_times(subject.run, subject.profile);
    // Teams can take turns, so only their sum shows that nobody was computing.
    let user_ns: f64 = teams.iter().map(|team| team.user.thread_ns).sum();
    let team = teams
        .iter()
        .max_by(|a, b| a.user.ns.total_cmp(&b.user.ns))?;
    let rest = team.kernel.share + team.off_cpu.share;
    if subject.numbers.share(user_ns) >= 0.5 || rest <= 0.5 {
        return None;
    }
    let tells_sleep = subject.run.ranks().iter().all(has_queue_times);
    let asleep = team.off_cpu.share - team.queued.share;
    let is_starved = tells_sleep && team.queued.share >= MOST * rest;
    let place = match team.kernel.share / rest {
        MOST.. => "in the kernel",
        _ if tells_sleep && asleep >= MOST * rest => "asleep or blocked",
        _ if is_starved => "waiting for a CPU",
        kernel if 1.0 - kernel >= MOST => "off the CPU",
        _ => "in the kernel or off the CPU",
    };
    let headline = format!("Most of the run is spent outside user code, above all {place}.");
    let [asleep, queued, off_cpu] =
        [asleep, team.queued.share, team.off_cpu.share].map(|it| percent(it, 1.0));
    let off_cpu = match tells_sleep {
        true => format!("{asleep} asleep or blocked, and {queued} waiting for a CPU"),
        false => format!("and {off_cpu} asleep, blocked or waiting for a CPU"),
    };
    let mut evidence = format!(
        "{} of it is in the kernel, {off_cpu} ({}). Samples do not see that time, so no hot line \
         explains it.",
        percent(team.kernel.share, 1.0),
        shown(&team.caption),
    );
    let region = samples.unsampled_regions(&subject.numbers, 1).pop();
    // A thread loses its CPU wherever it happens to be, so that is no region's doing.
    let region = region.filter(|(_, time)| !is_starved && time.share >= HOTSPOT_SHARE);
    if let Some((region, time)) = region {
        let (ns, name) = (duration(time.ns), subject.quoted(region));
        evidence += &format!(" An estimated {ns} of it is in {name}.");
    }
    // Without a region the tree has no row to show, and the threads' times are under the hot lines.
    let section = region.map_or("hot", |_| UNSAMPLED.section);
    let rule = Rule {
        section,
        ..UNSAMPLED
    };
    let mut finding = subject.finding(rule, region.map(|it| it.0), headline, evidence);
    if is_starved {
        finding.advice = FIND_FREE_CPUS;
    } else if region.is_some_and(|it| is_setup(subject.run.name_of(it.0))) {
        finding.advice =
            "Measure a longer run, in which starting and stopping MPI counts for less.";
    }
    Some(finding)
}

fn quoted(run: &Run, function: FunctionId) -> String {
    format!("`{}`", shown(&run.names().function(function).name))
}

fn about(part: Tally, whole: Tally) -> String {
    format!("about {:.0}%", 100.0 * part.share(whole))
}
