//! The rules about OpenMP's threads: the loop that they share worst, and what they do not share.

use scope_trace::openmp::Construct;
use scope_trace::table::units::{count, counted, duration, mean_count, percent};

use super::finding::{Finding, Rule, shown};
use super::hotspots::HOTSPOT;
use super::ranks::THREAD_IMBALANCE;
use super::serial::{SERIAL, SERIAL_SHARE};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;
use crate::analysis::openmp::OpenMpUse;
use crate::analysis::samples::{Count, Samples};

const UNEVEN_LOOP: Rule = Rule {
    name: "openmp_imbalance",
    label: "Uneven loop",
    section: "openmp",
    advice: "Use `schedule(dynamic)` or `schedule(guided)`, or `nowait` if what follows does not need the results.",
};
const MEASURED_SERIAL: Rule = Rule {
    label: "Serial",
    section: "openmp",
    advice: "Put the costliest serial loops into parallel regions before you add threads.",
    ..SERIAL
};

/// A loop is reported when it loses this part of the run,
const LOSS: f64 = 0.02;
/// and its load balance is below this.
const BALANCED: f64 = 0.9;
/// A region or a function is named from this part of the serial time.
const NAMED: f64 = 0.2;
/// Fewer samples than this name nothing with any confidence.
const FEWEST_SAMPLES: u64 = 10;

/// Puts both findings after the hotspots.
pub fn add_openmp(
    subject: &Subject,
    openmp: &OpenMpUse,
    samples: Option<&Samples>,
    findings: &mut Vec<Finding>,
) {
    let uneven = uneven_loop(subject, openmp);
    // The threads' totals in a construct say the same as the loop's finding, and less exactly.
    let is_construct = |region| Construct::of(subject.run.name_of(region)).is_some();
    let is_repeat =
        |it: &Finding| it.rule == THREAD_IMBALANCE && it.region.is_some_and(is_construct);
    findings.retain(|it| uneven.is_none() || !is_repeat(it));
    let at = findings
        .iter()
        .rposition(|it| it.rule == HOTSPOT)
        .map_or(0, |it| it + 1);
    findings.splice(
        at..at,
        uneven.into_iter().chain(serial(subject, openmp, samples)),
    );
}

/// The loop that loses the most time to its slowest thread.
fn uneven_loop(subject: &Subject, openmp: &OpenMpUse) -> Option<Finding> {
    let share = |ns| subject.numbers.share(ns);
    let worst = (openmp.loops.iter())
        .take_while(|it| share(it.work.lost_ns()) >= LOSS)
        .find(|it| it.work.ratio() < BALANCED && subject.run.shows(it.parallel))?;
    let parallel = subject.quoted(worst.parallel);
    let is_one_of_several =
        (openmp.loops.iter()).any(|it| it.parallel == worst.parallel && it.end != it.parallel);
    let what = match (worst.end == worst.parallel, is_one_of_several) {
        (true, false) => format!("The work of {parallel}"),
        (true, true) => format!("The work after the last barrier of {parallel}"),
        (false, _) => format!(
            "The work that ends with {}, in {parallel},",
            subject.quoted(worst.end)
        ),
    };
    let headline = format!(
        "{what} is shared unevenly: its load balance is {}.",
        percent(worst.work.ratio(), 1.0)
    );
    let evidence = format!(
        "In {} call{}{}, the slowest thread works {} and the mean thread {}. An even split would \
         save up to {}, {} of the run.",
        mean_count(worst.calls),
        if worst.calls == 1.0 { "" } else { "s" },
        subject.per_rank(),
        duration(worst.work.slowest_ns),
        duration(worst.work.mean_ns),
        duration(worst.work.lost_ns()),
        percent(share(worst.work.lost_ns()), 1.0),
    );
    Some(subject.finding(UNEVEN_LOOP, Some(worst.end), headline, evidence))
}

/// The time in which no parallel region was under way.
fn serial(subject: &Subject, openmp: &OpenMpUse, samples: Option<&Samples>) -> Option<Finding> {
    if openmp.threads < 2 || openmp.serial_share() < SERIAL_SHARE {
        return None;
    }
    let headline = format!(
        "{} of {} is serial: it is in no parallel region{}.",
        percent(openmp.serial_share(), 1.0),
        openmp.base(),
        if openmp.has_mpi {
            " and no MPI call"
        } else {
            ""
        },
    );
    let mut evidence = format!(
        "For {}{}, OpenMP's {} had nothing to do. More threads cannot shorten that time.",
        duration(openmp.serial_ns),
        subject.per_rank(),
        if openmp.threads == 2 {
            "worker"
        } else {
            "workers"
        },
    );
    let mut regions = openmp.serial_regions.iter();
    let largest =
        (regions.find(|it| subject.run.shows(it.0))).filter(|it| it.1 >= NAMED * openmp.serial_ns);
    if let Some(&(region, ns)) = largest {
        let name = subject.quoted(region);
        evidence += &format!(
            " {name} has {} of own time outside parallel regions.",
            duration(ns)
        );
    }
    let hottest = samples.and_then(|samples| hottest_function(subject, openmp, samples));
    evidence.extend(hottest);
    Some(subject.finding(MEASURED_SERIAL, largest.map(|it| it.0), headline, evidence))
}

/// A sentence about the function that the main threads are most often in, outside parallel regions.
fn hottest_function(subject: &Subject, openmp: &OpenMpUse, samples: &Samples) -> Option<String> {
    let Subject { run, profile, .. } = subject;
    let mut is_apart = Vec::<bool>::new();
    for node in profile.nodes() {
        let name = run.name_of(node.region());
        let is_nested = node.parent().is_some_and(|it| is_apart[it.index()]);
        is_apart.push(is_nested || Construct::of(name).is_some() || openmp.has_mpi && is_mpi(name));
    }
    let is_serial = |it: &Count| {
        run.ranks()[it.rank].thread(it.thread).is_main
            && it.node.is_none_or(|node| !is_apart[node.index()])
    };
    let all = samples.tally(is_serial).samples;
    let first = *samples.functions(run, is_serial).first()?;
    let own = first.own.samples;
    (own >= FEWEST_SAMPLES && own as f64 >= NAMED * all as f64).then(|| {
        let name = shown(&run.names().function(first.function).name);
        format!(
            " Of {} there, {} are in `{name}`.",
            counted(all, "sample"),
            count(own)
        )
    })
}
