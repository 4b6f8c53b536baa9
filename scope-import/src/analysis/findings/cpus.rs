//! The rules about threads that were ready to run, and had no CPU.

use scope_trace::table::units::{counted, duration, percent};

use super::finding::{Finding, Rule, shown};
use super::subject::Subject;
use crate::analysis::scheduling::{self, Load, Neighbours};
use crate::run::{number_list, rank_list};

const OVERSUBSCRIBED: Rule = Rule {
    name: "oversubscribed",
    label: "Too few CPUs",
    section: "about",
    advice: "",
};
const DESCHEDULED: Rule = Rule {
    name: "descheduled",
    label: "Descheduled",
    section: "about",
    advice: FIND_FREE_CPUS,
};
pub const FIND_FREE_CPUS: &str =
    "Measure again on CPUs that nothing else uses, with each thread bound to its own.";

/// Threads must have waited for this part of the time that they were ready to run.
const QUEUED_SHARE: f64 = 0.1;
/// They outnumber their CPUs once this many were ready for each, on average.
const THREADS_PER_CPU: f64 = 1.1;

/// That the run's own threads were too many explains the waits, so at most one rule applies.
pub fn starved(subject: &Subject) -> Option<Finding> {
    let sets = scheduling::neighbours(subject.run);
    oversubscribed(subject, &sets).or_else(|| descheduled(subject, &sets))
}

/// Whether a rank waited for a CPU for so long that this may be half of `ns`, which is then no
/// fault of the program's. The kernel does not say in which region a thread waited.
pub fn may_explain(subject: &Subject, ns: f64) -> bool {
    scheduling::most_starved(subject.run, QUEUED_SHARE)
        .is_some_and(|(_, load)| 2.0 * load.queued_ns >= ns)
}

fn oversubscribed(subject: &Subject, sets: &[Neighbours]) -> Option<Finding> {
    let excess = |set: &Neighbours| set.load.demand() / set.capacity() as f64;
    let is_crowded =
        |set: &&Neighbours| set.load.is_starved(QUEUED_SHARE) && excess(set) >= THREADS_PER_CPU;
    let set = (sets.iter().filter(is_crowded)).max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
    let headline = format!(
        "Threads outnumber their CPUs{}: on average {:.1} were ready to run, on {}.",
        whose(subject, set),
        set.load.demand(),
        cpus(set),
    );
    let evidence = format!(
        "They {}. Use fewer threads or ranks, or check how the launcher binds them.",
        waits(subject, &set.load),
    );
    Some(Finding {
        rank: set.ranks.first().copied(),
        ..subject.finding(OVERSUBSCRIBED, None, headline, evidence)
    })
}

fn descheduled(subject: &Subject, sets: &[Neighbours]) -> Option<Finding> {
    let (rank, load) = scheduling::most_starved(subject.run, QUEUED_SHARE)?;
    let headline = format!(
        "Threads were descheduled{} for {} of the time that they were ready to run, so the times are too long.",
        subject.on_rank(rank.id()),
        percent(load.queued_share(), 1.0),
    );
    let mut evidence = format!("They {}.", waits(subject, &load));
    if let Some(set) = sets.iter().find(|set| set.ranks.contains(&rank.id())) {
        let guess = match set.load.busy_threads > set.capacity() {
            true => "either they were too many at times, or other programs took those",
            false => "probably other programs took those, or threads are bound to the same one",
        };
        let threads = counted(set.load.busy_threads.max(1) as u64, "busy thread");
        let (whose, cpus) = (whose(subject, set), cpus(set));
        evidence += &format!(" The run had {threads}{whose} for {cpus}: {guess}.");
    }
    Some(Finding {
        rank: Some(rank.id()),
        ..subject.finding(DESCHEDULED, None, headline, evidence)
    })
}

fn waits(subject: &Subject, load: &Load) -> String {
    let when = match scheduling::ignores_window(subject.run) {
        true => " in the whole run",
        false => "",
    };
    format!(
        "ran for {} and waited {} for a CPU{when}, sleep not counted, with {}",
        duration(load.cpu_ns),
        duration(load.queued_ns),
        counted(load.preemptions, "preemption"),
    )
}

fn whose(subject: &Subject, set: &Neighbours) -> String {
    match subject.ranks() {
        1 => String::new(),
        _ => {
            let ranks = rank_list(set.ranks.iter().map(|it| it.0));
            format!(" in {ranks} on {}", shown(set.host))
        }
    }
}

fn cpus(set: &Neighbours) -> String {
    let cpus = counted(set.capacity() as u64, "CPU");
    match set.quota {
        Some(_) => format!("a quota of {cpus}"),
        None => format!("{cpus} ({})", number_list(set.cpus.iter().copied())),
    }
}
