//! The rows of the table of waiting ranks, which the terminal and the report share.

use std::collections::BTreeMap;

use scope_trace::names::SourceLine;
use scope_trace::side::{Awaited, Need};
use scope_trace::table::units::counted;

use crate::analysis::hang::{Hang, Operation, State, Waiting};
use crate::run::rank_list;

const MOST_PLACES: usize = 16;
/// Of one call.
const MOST_OPERATIONS: usize = 4;

/// The ranks that wait for the same, in calls from the same line.
pub(super) struct Row<'a> {
    /// In order, and never empty.
    pub ranks: Vec<u32>,
    pub routine: String,
    /// The shortest of their waits.
    pub waited_ns: i64,
    /// What they wait for, each with its communicator.
    pub needs: Vec<(String, String)>,
    /// Empty if it is not known.
    pub origin: &'a str,
    pub line: Option<SourceLine>,
}

/// The rows, and how many are left out. Ranks in a deadlock come first, and then the rarest.
pub(super) fn rows(hang: &Hang) -> (Vec<Row<'_>>, usize) {
    let mut places = BTreeMap::<_, Vec<&Waiting>>::new();
    for thread in &hang.waiting {
        let place = (
            &thread.routine,
            (&thread.origin, thread.line),
            thread.is_polling,
            lines(thread),
        );
        places.entry(place).or_default().push(thread);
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
    let more = places.len().saturating_sub(MOST_PLACES);
    let mut rows = Vec::new();
    for ((routine, (origin, line), is_polling, needs), threads) in
        places.into_iter().take(MOST_PLACES)
    {
        let routine = routine.as_deref().unwrap_or("MPI");
        let mut ranks = Vec::from_iter(threads.iter().map(|it| it.rank.0));
        ranks.dedup();
        rows.push(Row {
            ranks,
            routine: format!("{routine}{}", if is_polling { " (polling)" } else { "" }),
            waited_ns: threads.iter().map(|it| it.waited_ns).min().unwrap_or(0),
            needs,
            origin: origin.as_deref().unwrap_or_default(),
            line,
        });
    }
    (rows, more)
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
