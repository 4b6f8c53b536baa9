//! The rule about ranks that wait for each other.

use scope_trace::ids::RankId;

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::hang::{Deadlock, Doubt, Hang};
use crate::run::rank_list;

const DEADLOCK: Rule = Rule {
    name: "deadlock",
    label: "Deadlock",
    section: "waiting",
    advice: "Let one of these ranks make its calls in the other order, or use `MPI_Sendrecv` or nonblocking calls.",
};

/// A job can have a cycle for each pair of ranks.
const MOST_CYCLES: usize = 3;
/// Of a longer cycle, only so many ranks are named.
const MOST_RANKS: usize = 8;

pub(crate) fn deadlocks(subject: &Subject, hang: &Hang) -> Vec<Finding> {
    let finding = |deadlock: &Deadlock| Finding {
        rank: deadlock.cycle.first().copied(),
        ..subject.finding(DEADLOCK, None, headline(hang, deadlock), evidence(deadlock))
    };
    hang.deadlocks
        .iter()
        .take(MOST_CYCLES)
        .map(finding)
        .collect()
}

pub(crate) fn headline(hang: &Hang, Deadlock { cycle, doubt, .. }: &Deadlock) -> String {
    let waits = |rank: RankId| {
        let thread = &hang.waiting[hang.waiting.partition_point(|it| it.rank < rank)];
        let verb = if thread.is_polling { "polls" } else { "waits" };
        match &thread.routine {
            Some(routine) => format!("{verb} in `{routine}` for"),
            None => format!("{verb} for"),
        }
    };
    let certainty = if doubt.is_some() { "probably " } else { "" };
    let mut text = format!("The job is {certainty}in a deadlock: rank {}", cycle[0]);
    for (index, &rank) in cycle.iter().enumerate().take(MOST_RANKS) {
        let next = cycle[(index + 1) % cycle.len()];
        let which = if index == 0 { "" } else { ", which" };
        text += &format!("{which} {} rank {next}", waits(rank));
    }
    if cycle.len() > MOST_RANKS {
        text += &format!(", and so on round {} ranks", cycle.len());
    }
    text + "."
}

pub(crate) fn evidence(Deadlock { behind, doubt, .. }: &Deadlock) -> String {
    let basis = match doubt {
        None => "None of them has begun what the one before it waits for.",
        Some(Doubt::Buffering) => {
            "It rests on sends or collective operations that have not ended, though MPI may be free to buffer them."
        }
        Some(Doubt::Incomplete) => "The traces lack the earlier messages that would prove it.",
        Some(Doubt::Threads) => "With MPI_THREAD_MULTIPLE, another thread could still end it.",
        Some(Doubt::Polling) => "A rank that polls could still give up.",
    };
    match behind.is_empty() {
        true => basis.to_owned(),
        false => format!(
            "{basis} It also holds up {}.",
            rank_list(behind.iter().map(|it| it.0))
        ),
    }
}
