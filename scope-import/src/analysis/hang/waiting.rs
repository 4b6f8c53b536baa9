//! The threads that are waiting in MPI.

use std::collections::BTreeSet;
use std::rc::Rc;

use scope_trace::ids::{RankId, RegionId, ThreadId};
use scope_trace::job;
use scope_trace::names::SourceLine;
use scope_trace::side::{Awaited, Caller, Need};

use crate::analysis::sites::Origin;
use crate::error::Result;
use crate::run::{Rank, Run};

/// One thread, in a call that has not returned or in a loop of polls.
#[derive(Debug)]
pub(crate) struct Waiting {
    pub rank: RankId,
    pub thread: ThreadId,
    /// The name of the routine, unless it polls and the trace is a summary.
    pub routine: Option<String>,
    /// Where that was called from, in words.
    pub origin: Option<String>,
    /// The line of that place.
    pub line: Option<SourceLine>,
    pub waited_ns: i64,
    pub is_polling: bool,
    /// Whether any one of `operations` ends the wait.
    pub is_one_of: bool,
    /// Whether other threads of the rank may call MPI meanwhile.
    pub has_rivals: bool,
    pub operations: Vec<Operation>,
}

/// One thing that a thread waits for.
#[derive(Debug)]
pub(crate) struct Operation {
    pub awaited: Awaited,
    pub state: State,
    /// The name of its communicator, or else its ranks.
    pub communicator: Rc<str>,
    /// For a collective operation, the ranks that have not entered it.
    pub missing: Rc<[RankId]>,
}

/// What the traces say of the other side of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// It has begun, so the operation may be complete.
    Matched,
    /// It has not begun.
    Unmatched,
    /// They lack the messages that would tell.
    Unknown,
}

impl Operation {
    pub(crate) fn is_collective(&self) -> bool {
        matches!(self.awaited.need, Need::AllRanks | Need::SomeRanks)
    }

    /// The other side of a message, unless that can be any rank or is a stranger.
    pub(crate) fn peer(&self) -> Option<RankId> {
        let peer = self.awaited.peer.try_into().ok();
        peer.filter(|_| !self.is_collective()).map(RankId)
    }
}

pub(super) fn find(run: &Run) -> Result<Vec<Waiting>> {
    let mut waiting = Vec::new();
    for rank in run.ranks().iter().filter(|rank| rank.has::<Awaited>()) {
        for thread in rank.thread_ids() {
            waiting.extend(of_thread(run, rank, thread)?);
        }
    }
    Ok(waiting)
}

fn of_thread(run: &Run, rank: &Rank, thread: ThreadId) -> Result<Option<Waiting>> {
    let mut all = rank.side::<Awaited>(thread).collect::<Result<Vec<_>>>()?;
    let Some(&first) = all.first() else {
        return Ok(None);
    };
    let mut caller = None;
    for next in rank.side::<Caller>(thread) {
        caller = Some(next?).filter(|it| it.time == first.time).or(caller);
    }
    let mut open = rank.thread(thread).open.iter().map(|open| open.call);
    let open = open.find(|call| call.start == first.time);
    if open.is_none() && !first.is_polled {
        return Ok(None);
    }
    // Each turn of a loop of polls has said the same.
    let mut seen = BTreeSet::new();
    all.retain(|it| seen.insert((it.need, it.peer, it.tag, it.communicator, it.order)));
    let operation = |awaited| Operation {
        awaited,
        state: State::Unknown,
        communicator: Rc::default(),
        missing: Rc::default(),
    };
    let region = open.map(|it| it.region).or(caller.map(|it| it.region));
    let origin = caller.and_then(|it| Origin::of(run, rank, it.address));
    let until = open.map_or(rank.thread(thread).span.end, |call| call.end());
    Ok(Some(Waiting {
        rank: rank.id(),
        thread,
        routine: region.map(|it| run.name_of(RegionId(it)).to_owned()),
        origin: origin.map(|it| it.words(run)),
        line: origin.and_then(|it| it.line),
        waited_ns: until.saturating_sub(first.time),
        is_polling: first.is_polled,
        is_one_of: first.is_one_of || first.is_polled,
        has_rivals: rank.metadata.contains_key(job::MPI_THREADS),
        operations: all.into_iter().map(operation).collect(),
    }))
}
