//! Where a job that has not finished is, or was when it died.

use std::collections::BTreeMap;

use scope_trace::Ended;
use scope_trace::ids::RegionId;
use scope_trace::table::Align::{Left, Right};
use scope_trace::table::{Table, indented, plain, units};

use crate::input::{Unfinished, thread_name};
use crate::run::{Run, rank_list};

/// Of thousands of ranks, most wait in one of a few places.
const MOST_PLACES: usize = 16;
/// A journal knows only its last sign of life, so a call that began after that shows as 1 ns.
const AT_LEAST: &str = "A killed process may have been in these calls for up to a second longer.\n";

pub(super) fn section(run: &Run) -> String {
    match &run.journals.unfinished[..] {
        [] => open_calls(run),
        processes => Vec::from_iter(processes.iter().map(open_regions)).join("\n"),
    }
}

/// The threads that were in the same calls.
#[derive(Default)]
struct Place {
    ranks: Vec<u32>,
    /// The shortest and the longest time that each call had been open.
    lengths: Vec<(i64, i64)>,
}

/// Where the threads were when their traces were saved. The rarest place comes first: in a
/// deadlock, that is where the others are waiting for.
fn open_calls(run: &Run) -> String {
    let mut places = BTreeMap::<(String, Vec<u32>), Place>::new();
    for rank in run.ranks() {
        for thread in rank.thread_ids() {
            let calls = rank.thread(thread).open.iter().map(|open| open.call);
            let calls =
                Vec::from_iter(calls.filter(|it| !it.is_leaked && run.shows(RegionId(it.region))));
            if calls.is_empty() {
                continue;
            }
            let path = calls.iter().map(|call| call.region).collect();
            let place = places.entry((rank.thread_label(thread), path)).or_default();
            place.ranks.push(rank.id);
            place.ranks.dedup();
            place.lengths.resize(calls.len(), (i64::MAX, 0));
            for ((least, most), call) in place.lengths.iter_mut().zip(calls) {
                (*least, *most) = (call.open_ns.min(*least), call.open_ns.max(*most));
            }
        }
    }
    if places.is_empty() {
        return String::new();
    }
    let mut places = Vec::from_iter(places);
    places.sort_by_key(|(_, place)| (place.ranks.len(), place.ranks[0]));
    let mut table = table();
    for ((thread, path), place) in places.iter().take(MOST_PLACES) {
        let mut who = format!("{}, {thread}", rank_list(place.ranks.iter().copied()));
        for (depth, (&region, &(least, most))) in path.iter().zip(&place.lengths).enumerate() {
            let mut lengths = Vec::from([least, most].map(|ns| units::duration(ns as f64)));
            lengths.dedup();
            table.row([
                std::mem::take(&mut who),
                indented(depth, run.name(region)),
                lengths.join(" to "),
                run.location(region)
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ]);
        }
    }
    let more = match places.len().saturating_sub(MOST_PLACES) {
        0 => String::new(),
        more => format!("and {more} more; --json lists them all\n"),
    };
    let was_killed = run.ended() == Some(Ended::Killed);
    let caveat = if was_killed { AT_LEAST } else { "" };
    format!("Calls that were still open\n{table}{more}{caveat}")
}

fn table() -> Table {
    Table::new([
        ("thread", Left),
        ("region", Left),
        ("open for", Right),
        ("location", Left),
    ])
}

/// The regions that each thread is in, as lines of plain text.
pub(crate) fn open_regions(process: &Unfinished) -> String {
    let name = process.name.with_extension("");
    let name = plain(&name.to_string_lossy()).into_owned();
    let state = if process.is_live {
        "is running"
    } else {
        "stopped"
    };
    if process.threads.is_empty() {
        return format!("{name} {state} outside any region\n");
    }
    let mut table = table();
    for open in &process.threads {
        for (depth, (region, open_ns)) in open.calls.iter().enumerate() {
            table.row([
                if depth == 0 {
                    thread_name(&open.thread)
                } else {
                    String::new()
                },
                indented(depth, &region.name),
                units::duration(*open_ns as f64),
                region
                    .locations
                    .first()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            ]);
        }
    }
    format!("{name} {state} in these regions\n{table}")
}
