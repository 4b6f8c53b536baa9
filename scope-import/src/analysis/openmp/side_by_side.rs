//! Merges the OpenMP calls of a rank's threads into the order in which they began.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::openmp::Construct;

use super::names::Constructs;
use crate::error::Result;
use crate::run::{Calls, Rank};

/// A call of one of OpenMP's regions.
pub(super) struct Event {
    pub thread: ThreadId,
    pub construct: Construct,
    /// As [`Constructs`] gives it.
    pub region: RegionId,
    pub time: Range<i64>,
}

/// A thread's files are open only from its first call to its last: nested teams can start
/// thousands of threads, one after another.
pub(super) fn for_each_event(
    rank: &Rank,
    constructs: &Constructs,
    mut take: impl FnMut(Event) -> Result<()>,
) -> Result<()> {
    let mut streams = Vec::from_iter(
        rank.thread_ids()
            .map(|_| None::<(Calls<'_>, Option<Event>)>),
    );
    // A window can make calls begin together, and a region must come before the shares in it.
    let first = |thread| Reverse((rank.thread(thread).span.start, false, thread));
    let mut order = BinaryHeap::from_iter(rank.thread_ids().map(first));
    while let Some(mut earliest) = order.peek_mut() {
        let thread = earliest.0.2;
        let (calls, next) = match &mut streams[thread.index()] {
            Some(stream) => stream,
            closed => closed.insert((rank.calls(thread.index())?, None)),
        };
        next.take().map(&mut take).transpose()?;
        for call in calls {
            let call = call?;
            if let Some((construct, region)) = constructs.get(RegionId(call.region)) {
                earliest.0 = (call.start, construct != Construct::Parallel, thread);
                *next = Some(Event {
                    thread,
                    construct,
                    region,
                    time: call.start..call.end,
                });
                break;
            }
        }
        if next.is_none() {
            streams[thread.index()] = None;
            PeekMut::pop(earliest);
        }
    }
    Ok(())
}
