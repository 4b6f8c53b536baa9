//! Threads that follow one another count as one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use scope_trace::ids::ThreadId;

/// Puts threads into the fewest lists in which each span ends before the next begins.
pub(crate) fn relays(
    spans: impl IntoIterator<Item = (ThreadId, Range<i64>)>,
) -> Vec<Vec<ThreadId>> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_by_key(|(_, span)| span.start);
    let mut relays = Vec::<Vec<ThreadId>>::new();
    let mut ends = BinaryHeap::<Reverse<(i64, usize)>>::new();
    for (thread, span) in spans {
        let relay = match ends.peek() {
            Some(&Reverse((end, relay))) if end <= span.start => {
                ends.pop();
                relay
            }
            _ => {
                relays.push(Vec::new());
                relays.len() - 1
            }
        };
        relays[relay].push(thread);
        ends.push(Reverse((span.end, relay)));
    }
    relays
}
