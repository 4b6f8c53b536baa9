//! What the ranks of a job that has not finished are waiting for.

use std::collections::BTreeMap;

use scope_trace::side::{Awaited, Need};
use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;
use scope_trace::table::units::{counted, duration};

use crate::analysis::findings::deadlocks::{evidence, headline};
use crate::analysis::hang::{Hang, Operation, State, Waiting};
use crate::run::rank_list;

const MOST_PLACES: usize = 16;
/// Of one call.
const MOST_OPERATIONS: usize = 4;

/// Ranks that wait for the same share their rows. Those in a deadlock come first, and then the rarest.
pub(super) fn section(hang: &Hang) -> String {
    let mut places = BTreeMap::<_, Vec<&Waiting>>::new();
    for thread in &hang.waiting {
        let place = (
            &thread.routine,
            &thread.origin,
            thread.is_polling,
            lines(thread),
        );
        places.entry(place).or_default().push(thread);
    }
    if places.is_empty() {
        return String::new();
    }
    let mut places = Vec::from_iter(places);
    let cycle = hang
        .deadlocks
        .first()
        .map_or(&[][..], |it| &it.cycle[..it.cycle.len().min(MOST_PLACES)]);
    places.sort_by_key(|(_, all)| {
        (
            !all.iter().any(|it| cycle.contains(&it.rank)),
            all.len(),
            all[0].rank,
        )
    });
    let mut table = Table::new([
        ("who", Left),
        ("in", Left),
        ("for", Right),
        ("waits for", Left),
        ("communicator", Left),
        ("called from", Left),
    ]);
    for ((routine, origin, is_polling, lines), threads) in places.iter().take(MOST_PLACES) {
        let routine = routine.as_deref().unwrap_or("MPI");
        let mut ranks = Vec::from_iter(threads.iter().map(|it| it.rank.0));
        ranks.dedup();
        let least_ns = threads.iter().map(|it| it.waited_ns).min().unwrap_or(0);
        let mut first = [
            rank_list(ranks),
            format!("{routine}{}", if *is_polling { " (polling)" } else { "" }),
            duration(least_ns as f64),
            origin.as_deref().unwrap_or_default().to_owned(),
        ];
        for (what, communicator) in lines {
            let [who, routine, length, origin] = std::mem::take(&mut first);
            table.row([&who, &routine, &length, what, communicator, &origin]);
        }
    }
    let more = match places.len().saturating_sub(MOST_PLACES) {
        0 => String::new(),
        more => format!("and {more} more; --json lists them all\n"),
    };
    format!("Waiting in MPI\n{table}{more}")
}

/// The same with the deadlocks in words, for where no findings follow.
pub(crate) fn account(hang: &Hang) -> String {
    let first = hang.deadlocks.first();
    let verdict = first.map(|it| format!("\n{}\n{}\n", headline(hang, it), evidence(it)));
    section(hang) + &verdict.unwrap_or_default()
}

/// What it waits for, and on which communicator. Operations that may be complete come last.
fn lines(thread: &Waiting) -> Vec<(String, String)> {
    let mut operations = Vec::from_iter(&thread.operations);
    operations.sort_by_key(|it| it.state == State::Matched);
    let joint = if thread.is_one_of { "or " } else { "and " };
    let shown = operations.iter().take(MOST_OPERATIONS).enumerate();
    let mut lines = Vec::from_iter(shown.map(|(index, it)| {
        let joint = if index == 0 { "" } else { joint };
        (format!("{joint}{}", words(it)), it.communicator.to_string())
    }));
    if let Some(more @ 1..) = operations.len().checked_sub(MOST_OPERATIONS) {
        lines.push((
            format!("{joint}{}", counted(more as u64, "more request")),
            String::new(),
        ));
    }
    lines
}

fn words(operation: &Operation) -> String {
    let peer = match operation.awaited.peer {
        Awaited::ANY => "any rank".to_owned(),
        Awaited::UNKNOWN => "another job".to_owned(),
        rank => format!("rank {rank}"),
    };
    let tag = match operation.awaited.tag {
        Awaited::ANY => "any tag".to_owned(),
        tag => format!("tag {tag}"),
    };
    let is_matched = operation.state == State::Matched;
    match operation.awaited.need {
        Need::Message if is_matched => format!("a message from {peer}, {tag} (sent)"),
        Need::Message => format!("a message from {peer}, {tag}"),
        Need::Receiver if is_matched => format!("{peer} to receive {tag} (posted)"),
        Need::Receiver => format!("{peer} to receive {tag}"),
        Need::Other => "a request that is not followed".to_owned(),
        _ if is_matched => "a collective that all have entered".to_owned(),
        _ if operation.state == State::Unknown => "the other ranks to join".to_owned(),
        _ => format!(
            "{} to join",
            rank_list(operation.missing.iter().map(|it| it.0))
        ),
    }
}
