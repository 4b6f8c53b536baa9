//! A thread's messages, each with its place in relation to the window.

use scope_trace::Message;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::side::Beyond;

use super::names::Routine;
use crate::error::Result;
use crate::run::Rank;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Placement {
    Inside,
    /// Its call began before the window, and ends in it or later.
    Cut,
    Outside,
}

/// In order of time, which is that of the window's axis. `routines` is by region.
pub(super) fn placed<'a>(
    rank: &'a Rank,
    thread: ThreadId,
    routines: &'a [Option<Routine>],
) -> impl Iterator<Item = Result<(Message, Placement)>> {
    let narrowed = move |(message, place): (Message, Placement)| {
        let Some(clip) = &rank.clip else {
            return (message, place);
        };
        let at = |region| (message.time, RegionId(region));
        let begun_before = &clip.threads[thread.index()].begun_before;
        let mut cut_calls = begun_before.range(at(0)..=at(u32::MAX));
        let place = match place {
            Placement::Inside if clip.has(thread, message.time) => Placement::Inside,
            Placement::Inside if cut_calls.any(|it| routines[it.1.index()].is_some()) => {
                Placement::Cut
            }
            _ => Placement::Outside,
        };
        let time = clip.axis.at(message.time);
        (Message { time, ..message }, place)
    };

    // A profile that was imported with a window has the others as a kind of their own.
    let mut inside = rank.side::<Message>(thread).peekable();
    let mut beyond = rank.side::<Beyond>(thread).peekable();
    let merged = std::iter::from_fn(move || {
        let is_first = |it: &Result<Beyond>| match (it, inside.peek()) {
            (Ok(it), Some(Ok(next))) => it.message.time <= next.time,
            _ => true,
        };
        Some(match beyond.next_if(is_first) {
            Some(it) => it.map(|it| match it.is_cut {
                true => (it.message, Placement::Cut),
                false => (it.message, Placement::Outside),
            }),
            None => inside.next()?.map(|it| (it, Placement::Inside)),
        })
    });
    merged.map(move |it| it.map(narrowed))
}
