//! What a run had of its machines and what it counted, for the terminal and the report alike.

use std::collections::BTreeSet;

use scope_trace::counter;
use scope_trace::table::units::{bytes, counted, duration};

use crate::analysis::scheduling::{self, Load, has_queue_times};
use crate::run::{Run, number_list};

/// Says what the marks in the counters' columns mean.
pub(super) const LOWER_BOUNDS: &str = ">= and ~ mark figures that lack some calls' counts: those \
    calls were open, were cut by the window, or ran while the counters were off";

/// Each fact that the run has, with its name.
pub(super) fn facts(run: &Run) -> Vec<(&'static str, String)> {
    let facts = [
        ("CPU time", cpu_time(run)),
        ("CPUs", cpus(run)),
        ("memory", memory(run)),
        ("missing", missing_counters(run)),
    ];
    let known = facts.into_iter();
    known
        .filter_map(|(name, fact)| Some((name, fact?)))
        .collect()
}

fn cpu_time(run: &Run) -> Option<String> {
    let loads = Vec::from_iter(scheduling::loads(run));
    let mean =
        |of: fn(&Load) -> f64| loads.iter().map(|it| of(&it.1)).sum::<f64>() / loads.len() as f64;
    let mut text = duration(mean(|it| it.cpu_ns));
    if loads.iter().all(|it| has_queue_times(it.0)) {
        text += &format!(
            ", and {} waiting for a CPU",
            duration(mean(|it| it.queued_ns))
        );
    }
    let preemptions = mean(|it| it.preemptions as f64).round() as u64;
    text += &format!(", with {}", counted(preemptions, "preemption"));
    if run.ranks().len() > 1 {
        text += ", per rank";
    }
    if scheduling::ignores_window(run) {
        text += ", in the whole run";
    }
    (!loads.is_empty()).then_some(text)
}

fn cpus(run: &Run) -> Option<String> {
    let usages = run.ranks().iter().filter_map(|rank| rank.usage.as_ref());
    let usages = Vec::from_iter(usages.filter(|it| !it.cpus.is_empty()));
    let sizes = BTreeSet::from_iter(usages.iter().map(|it| it.cpus.len()));
    let (first, least, most) = (usages.first()?, sizes.first()?, sizes.last()?);
    let text = match run.ranks().len() {
        1 => format!("{most} ({})", number_list(first.cpus.iter().copied())),
        _ if least == most => format!("{most} for each rank"),
        _ => format!("{least} to {most} for each rank"),
    };
    Some(match first.cpu_quota {
        Some(quota) => format!("{text}, with a quota of {quota}"),
        None => text,
    })
}

fn memory(run: &Run) -> Option<String> {
    let (rank, peak) = scheduling::peak_memory(run)?;
    Some(match run.ranks().len() {
        1 => format!("{} at the peak", bytes(peak as f64)),
        _ => format!(
            "{} at the peak of rank {rank}, the largest",
            bytes(peak as f64)
        ),
    })
}

fn missing_counters(run: &Run) -> Option<String> {
    let lists = run
        .ranks()
        .iter()
        .filter_map(|rank| rank.metadata.get(counter::MISSING));
    let names = Vec::from_iter(BTreeSet::from_iter(lists.flat_map(|it| it.split(','))));
    (!names.is_empty()).then(|| format!("{} could not be counted", names.join(", ")))
}
