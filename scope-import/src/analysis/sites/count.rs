//! Adds each thread's MPI calls up by the address that they came from.

use std::iter::Peekable;
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use scope_trace::Message;
use scope_trace::ids::{NodeId, RankId, ThreadId};
use scope_trace::side::{CallSite, Caller, Polls};
use scope_trace::tree::{Closed, Open, Visitor};

use crate::analysis::mpi::is_mpi;
use crate::analysis::pass::{Analysis, RankVisitor, ThreadVisitor, locked, unlocked};
use crate::error::Result;
use crate::run::{Rank, Run, take_due};

/// Each site is divided by the nodes that its calls have in the thread's own tree.
pub(super) type ByThread = FxHashMap<(RankId, ThreadId), Vec<(NodeId, CallSite)>>;

/// The analysis that gives the sites of every thread that has single calls.
pub(crate) struct SiteCounter {
    /// By region: whether its completed calls can be MPI's.
    is_routine: Vec<bool>,
    sites: Mutex<ByThread>,
}

impl SiteCounter {
    /// `None` if no single call has a site.
    pub(crate) fn new(run: &Run) -> Option<Self> {
        let is_routine = |region| run.is_recorded(region) && is_mpi(run.name_of(region));
        run.ranks().iter().any(Rank::has::<Caller>).then(|| Self {
            is_routine: run.region_ids().map(is_routine).collect(),
            sites: Mutex::default(),
        })
    }

    pub(super) fn into_sites(self) -> ByThread {
        unlocked(self.sites)
    }
}

impl Analysis for SiteCounter {
    fn begin<'a>(&'a self, rank: &'a Rank) -> Result<impl RankVisitor> {
        Ok((self, rank))
    }
}

impl RankVisitor for (&SiteCounter, &Rank) {
    fn visitor(&self, thread: ThreadId) -> impl ThreadVisitor {
        let &(shared, rank) = self;
        Counter {
            shared,
            rank,
            thread,
            callers: rank.side::<Caller>(thread).peekable(),
            messages: rank.side::<Message>(thread).peekable(),
            polls: rank.side::<Polls>(thread).peekable(),
            sites: FxHashMap::default(),
            outcome: Ok(()),
        }
    }
}

struct Counter<'a, C: Iterator, M: Iterator, P: Iterator> {
    shared: &'a SiteCounter,
    rank: &'a Rank,
    thread: ThreadId,
    callers: Peekable<C>,
    messages: Peekable<M>,
    polls: Peekable<P>,
    sites: FxHashMap<(NodeId, u64), CallSite>,
    outcome: Result<()>,
}

impl<C, M, P> Counter<'_, C, M, P>
where
    C: Iterator<Item = Result<Caller>>,
    M: Iterator<Item = Result<Message>>,
    P: Iterator<Item = Result<Polls>>,
{
    fn count(&mut self, Closed { call, node, .. }: &Closed) -> Result<()> {
        let clip = self.rank.clip.as_ref();
        let shown = |time| clip.map_or(time, |clip| clip.axis.at(time));
        // All calls that began before a window seem to begin with it. The last is the one it cuts.
        let mut latest = None;
        while let Some(caller) = take_due(&mut self.callers, |it| shown(it.time) <= call.start)? {
            latest = Some(caller);
        }
        let is_its =
            |it: &Caller| it.region == call.region && (clip.is_some() || it.time == call.start);
        let Some(caller) = latest.filter(is_its) else {
            return Ok(());
        };
        let site = self.sites.entry((*node, caller.address));
        let site = site.or_insert_with(|| caller.site());
        let is_inside = clip.is_none_or(|clip| clip.has(self.thread, caller.time));
        let mut calls = 1;
        while let Some(polls) = take_due(&mut self.polls, |it| it.time <= caller.time)? {
            if is_inside && polls.time == caller.time {
                calls = polls.count.into();
            }
        }
        while let Some(message) = take_due(&mut self.messages, |it| it.time <= caller.time)? {
            if is_inside && message.time == caller.time {
                site.count(&message);
            }
        }
        site.calls = site.calls.saturating_add(calls);
        site.total_ns = site
            .total_ns
            .saturating_add(call.end.saturating_sub(call.start));
        Ok(())
    }
}

impl<C, M, P> Visitor for Counter<'_, C, M, P>
where
    C: Iterator<Item = Result<Caller>>,
    M: Iterator<Item = Result<Message>>,
    P: Iterator<Item = Result<Polls>>,
{
    #[inline]
    fn closed(&mut self, call: &Closed, _outer: &[Open]) {
        if self.shared.is_routine[call.call.region as usize] && self.outcome.is_ok() {
            self.outcome = self.count(call);
        }
    }
}

impl<C: Iterator, M: Iterator, P: Iterator> ThreadVisitor for Counter<'_, C, M, P>
where
    Self: Visitor,
{
    fn finish(self) -> Result<()> {
        let sites = Vec::from_iter(self.sites.into_iter().map(|(key, site)| (key.0, site)));
        locked(&self.shared.sites).insert((self.rank.id(), self.thread), sites);
        self.outcome
    }
}
