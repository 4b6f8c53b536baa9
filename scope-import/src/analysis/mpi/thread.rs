//! Reads one thread's messages and samples beside its calls.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use scope_trace::ids::{FunctionId, RegionId, ThreadId};
use scope_trace::side::{Caller, Sample};
use scope_trace::tree::{Closed, Open, Visitor};
use scope_trace::{Message, MessageKind};

use super::calls::ThreadCalls;
use super::events::{MpiCall, OUTSIDE, Poll, Spot};
use super::gathered::{Batch, Gathered};
use super::names::Routine;
use super::parties::{Parties, Party};
use super::placed::{Placement, placed};
use super::sides::Sides;
use super::work::WorkSums;
use crate::analysis::pass::{RankVisitor, ThreadVisitor, locked};
use crate::error::Result;
use crate::input::Unended;
use crate::run::{Rank, Records, records, take_due};

/// What the threads of a rank share.
pub(super) struct Surroundings<'a> {
    pub rank: &'a Rank,
    /// By region.
    pub routines: &'a [Option<Routine>],
    /// By region, what its own time counts as.
    pub activities: &'a [RegionId],
    pub parties: &'a Parties,
    /// An imported window no longer knows which calls it cut, but they all end here.
    pub window_end: Option<i64>,
    /// By stack, what a sample counts for. `None` if the work between messages is not wanted.
    pub functions: Option<Vec<FunctionId>>,
    pub gathered: &'a Mutex<Gathered>,
}

impl RankVisitor for Surroundings<'_> {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let (rank, party) = (self.rank, self.parties.find(self.rank.id(), thread));
        let party = party.expect("every thread of the run is a party");
        let mut messages = records(placed(rank, thread, self.routines));
        let (life, is_idle) = (rank.thread(thread).life(), messages.peek().is_none());
        let keeps_work = self.functions.is_some() && !is_idle;
        let mut calls = ThreadCalls::default();
        calls.end = life.end;
        Reader {
            around: self,
            party,
            is_idle,
            messages,
            callers: records(rank.side(thread)),
            samples: records(rank.samples(thread)),
            work: keeps_work.then(|| WorkSums::new(party, life.start)),
            sides: Sides::new(rank.id(), life.start),
            unended: &rank.thread(thread).open,
            polling: None,
            polled_until: None,
            calls,
            batch: Batch::default(),
            outcome: Ok(()),
        }
    }
}

/// A run of polls that have found nothing so far.
struct Polling {
    since: i64,
    ns: FxHashMap<Spot, i64>,
}

/// Gives each message of one thread to the call that began at the message's time.
struct Reader<'a> {
    around: &'a Surroundings<'a>,
    party: Party,
    is_idle: bool,
    messages: Records<'a, (Message, Placement)>,
    callers: Records<'a, Caller>,
    samples: Records<'a, Sample>,
    /// `None` if it is not wanted, and from `MPI_Finalize` on.
    work: Option<WorkSums>,
    sides: Sides,
    unended: &'a [Unended],
    polling: Option<Polling>,
    /// The id of the call that ended the last run of polls.
    polled_until: Option<u64>,
    calls: ThreadCalls,
    batch: Batch,
    outcome: Result<()>,
}

impl Visitor for Reader<'_> {
    #[inline]
    fn opened(&mut self, call: &Open, _: &[Open]) {
        let routine = self.around.routines[call.region.index()];
        if let Some(routine) = routine.filter(|_| !self.is_idle && self.outcome.is_ok()) {
            self.outcome = self.read_call(call, routine);
        }
    }

    #[inline]
    fn ran(&mut self, call: &Open, from: i64, to: i64) {
        if let Some(work) = &mut self.work {
            work.ran(self.around.activities[call.region.index()], from, to);
            if matches!(self.samples.peek(), Some(Ok(next)) if next.time < to) {
                self.count_samples(from, None);
                self.count_samples(to, Some(call));
            }
        }
    }

    #[inline]
    fn closed(&mut self, call: &Closed, _: &[Open]) {
        if self.polled_until == Some(call.id) {
            self.cut_work(call.call.end);
        }
    }
}

impl ThreadVisitor for Reader<'_> {
    fn is_idle(&self) -> bool {
        self.is_idle
    }

    fn finish(mut self) -> Result<()> {
        if self.is_idle || self.outcome.is_err() {
            return self.outcome;
        }
        self.pass_over_messages(i64::MAX)?;
        self.cut_work(self.calls.end);
        self.batch.hand_over(self.around.gathered)?;
        let threads = &mut locked(self.around.gathered).threads;
        threads.insert(self.party, self.calls);
        Ok(())
    }
}

impl Reader<'_> {
    fn read_call(&mut self, call: &Open, routine: Routine) -> Result<()> {
        let has_messages = self.pass_over_messages(call.start)?;
        // Between folded polls, the thread only seems to be away.
        if routine != Routine::Polls || self.polling.is_none() {
            self.sides.enter_mpi(call.start);
        }
        let has_not_returned = |it: &Unended| it.stand_in == Some(call.region);
        match routine {
            // What came before has no part in any wait.
            Routine::Init => {
                self.count_samples(call.start, None);
                let restart = |_| WorkSums::new(self.party, call.end);
                self.work = self.work.take().map(restart);
                self.calls.init = Some((call.region, call.end));
            }
            // A call that has not returned may be a wait for anyone, so it is no work either.
            _ if routine == Routine::Finalize
                || !has_messages && self.unended.iter().any(has_not_returned) =>
            {
                self.cut_work(call.start);
                (self.work, self.calls.end) = (None, call.start);
            }
            _ if has_messages || routine == Routine::Fetches => {
                self.read_messages(call, routine)?
            }
            Routine::Polls => {
                if self.polling.is_none() {
                    self.cut_work(call.start);
                }
                self.add_poll(call)?;
            }
            _ => {}
        }
        self.sides.leave_mpi(call.end);
        self.batch.hand_over_if_full(self.around.gathered)
    }

    /// Takes the messages that are of no call up to `time`. Returns whether the call that begins
    /// then has any.
    fn pass_over_messages(&mut self, time: i64) -> Result<bool> {
        let is_stray = |(message, place): &(Message, Placement)| match place {
            Placement::Outside => message.time <= time,
            // It belongs to a call that is not in the trace.
            Placement::Inside => message.time < time,
            Placement::Cut => time == i64::MAX,
        };
        while let Some((message, place)) = take_due(&mut self.messages, is_stray)? {
            if place != Placement::Inside {
                self.add(&message, self.nowhere(message.time), None);
                self.batch.hand_over_if_full(self.around.gathered)?;
            }
        }
        Ok(matches!(self.messages.peek(), Some(Ok((next, _))) if next.time <= time))
    }

    fn read_messages(&mut self, call: &Open, routine: Routine) -> Result<()> {
        let ends_polls = routine.ends_earlier_operations() && self.polling.is_some();
        let spot = match ends_polls {
            true => self.add_poll(call)?,
            false => self.spot(call)?,
        };
        let start = match self.polling.take().filter(|_| ends_polls) {
            Some(polling) => {
                let times = polling.ns.into_iter();
                times.for_each(|(spot, ns)| self.calls.record(spot, ns));
                self.polled_until = Some(call.id);
                polling.since
            }
            None => {
                self.cut_work(call.start);
                self.calls.record(spot, call.end.saturating_sub(call.start));
                call.start
            }
        };
        let clip = self.around.rank.clip.as_ref();
        let described = MpiCall {
            party: self.party,
            spot,
            start,
            end: call.end,
            is_cut_short: self.around.window_end == Some(call.end)
                || clip.is_some_and(|clip| clip.may_cut_at(call.end)),
            can_wait: routine != Routine::Posts,
        };
        while let Some((message, place)) =
            take_due(&mut self.messages, |it| it.0.time <= call.start)?
        {
            if place == Placement::Inside {
                self.calls.moved.add(&message, call.node, routine);
            }
            match (place, message.kind) {
                (Placement::Outside, _) | (_, MessageKind::Abandoned) => {
                    self.add(&message, self.nowhere(message.time), None);
                }
                _ => self.add(&message, described, Some(routine)),
            }
        }
        Ok(())
    }

    fn add_poll(&mut self, call: &Open) -> Result<Spot> {
        let (spot, start, end) = (self.spot(call)?, call.start, call.end);
        let polling = self.polling.get_or_insert_with(|| Polling {
            since: start,
            ns: FxHashMap::default(),
        });
        let ns = polling.ns.entry(spot).or_default();
        *ns = ns.saturating_add(end.saturating_sub(start));
        let poll = Poll { spot, start, end }.pack(self.party, polling.since);
        self.batch.polls.push(poll);
        Ok(spot)
    }

    fn spot(&mut self, call: &Open) -> Result<Spot> {
        let clip = self.around.rank.clip.as_ref();
        let shown = |caller: &Caller| clip.map_or(caller.time, |clip| clip.axis.at(caller.time));
        let mut last = None;
        while let Some(caller) = take_due(&mut self.callers, |it| shown(it) <= call.start)? {
            last = Some(caller);
        }
        // A call that a window cuts began earlier than it seems to.
        let is_cut = |caller: &Caller| clip.is_some() && caller.region == call.region.0;
        let own = last.filter(|caller| shown(caller) == call.start || is_cut(caller));
        Ok(self.calls.spot(call.node, own.map(|it| it.address)))
    }

    /// Stands for the call of a message that has none in the window.
    fn nowhere(&self, time: i64) -> MpiCall {
        MpiCall {
            party: self.party,
            spot: OUTSIDE,
            start: time,
            end: time,
            is_cut_short: true,
            can_wait: false,
        }
    }

    fn add(&mut self, message: &Message, call: MpiCall, routine: Option<Routine>) {
        self.batch
            .events
            .extend(self.sides.event(message, call, routine));
    }

    fn cut_work(&mut self, time: i64) {
        self.count_samples(time, None);
        if let Some(work) = &mut self.work {
            work.cut(time, &mut self.batch.work);
        }
    }

    /// Gives `call` the samples before `time`. It is for their own count to report unreadable ones.
    fn count_samples(&mut self, time: i64, call: Option<&Open>) {
        let around = self.around;
        let (Some(work), Some(functions)) = (&mut self.work, &around.functions) else {
            return;
        };
        let activity = call.map(|call| around.activities[call.region.index()]);
        // How the library spends a wait is of no interest.
        let is_in_mpi = activity.is_some_and(|it| around.routines[it.index()].is_some());
        while let Ok(Some(sample)) = take_due(&mut self.samples, |it| it.time < time) {
            let function = functions.get(sample.stack as usize).filter(|_| !is_in_mpi);
            if let Some((&function, sampler)) = function.zip(around.rank.sampler()) {
                work.sampled(activity, function, sampler.period_ns);
            }
        }
    }
}
