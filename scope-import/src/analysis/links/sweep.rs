//! Follows all the threads of a rank in order of time, and finds the parent of each adoption.
//!
//! Threads only have to meet where one adopts or releases a parent. In between, each runs on alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::openmp::Construct;
use scope_trace::side::{ForkId, Link, LinkStep};
use scope_trace::steps::Spool;
use scope_trace::tree::{CallTree, Node, Visitor};

use super::crews::{self, Crew, Work};
use super::marks::Marks;
use super::places::{Place, PlaceId};
use super::stay::{Parent, StayId};
use super::strand::{Loom, Strand};
use crate::error::Result;
use crate::run::{Rank, Run};

/// Each thread ties the counter to the clock by itself, so an adoption can seem to come a little
/// before its fork.
const SKEW_NS: i64 = 20_000;

/// What the links of a rank come to.
#[derive(Debug)]
pub(crate) struct Links {
    paths: CallTree,
    pub crews: Vec<Crew>,
    /// Its nodes are those of [`paths`](Self::paths).
    pub work: Vec<Work>,
    pub depths: ForkDepths,
    marks: Vec<Marks>,
    spool: Spool,
}

/// For each fork outside the window, how many of the calls in the window were open at it.
pub(crate) type ForkDepths = FxHashMap<ForkKey, usize>;

/// Tells a rank's forks apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ForkKey {
    thread: u64,
    fork: u32,
    /// Only for one that has no id.
    time: i64,
}

impl ForkKey {
    pub(crate) fn new(thread: u64, fork: ForkId, time: i64) -> Self {
        let time = if fork == ForkId::NONE { time } else { 0 };
        let fork = fork.0;
        Self { thread, fork, time }
    }
}

impl Links {
    /// Nothing if the rank's threads stay apart. With `infers`, a call that has no caller is put
    /// under the main thread's call that contains it in time.
    pub(crate) fn of(run: &Run, rank: &Rank, infers: bool) -> Result<Option<Self>> {
        let infers = infers && rank.threads.len() > 1;
        if rank.is_summary() || !(infers || rank.has::<Link>()) {
            return Ok(None);
        }
        let mut sweep = Sweep::new(run, rank, infers, |thread| rank.side::<Link>(thread))?;
        sweep.run()?;
        let strands = sweep.threads.into_iter().map(|thread| thread.strand);
        let (tallies, marks): (Vec<_>, _) = strands.map(|it| (it.tallies, it.marks)).unzip();
        let Loom { places, spool } = sweep.loom;
        let (crews, work) = crews::settle(&places, &tallies);
        Ok(Some(Self {
            paths: places.paths,
            crews,
            work,
            depths: sweep.depths,
            marks,
            spool,
        }))
    }

    /// The call paths of all threads. Parents come before their children.
    pub(crate) fn paths(&self) -> &[Node] {
        self.paths.nodes()
    }

    /// As [`Rank::walk`], with each call under the parent that it was made for.
    pub(crate) fn walk(
        &self,
        rank: &Rank,
        thread: ThreadId,
        visitor: &mut impl Visitor,
    ) -> Result<CallTree> {
        let marks = self.marks[thread.index()].iter(&self.spool);
        rank.walk_marked(thread, marks, self.paths(), visitor)
    }
}

struct Sweep<'a, L> {
    rank: &'a Rank,
    loom: Loom,
    threads: Vec<Thread<'a, L>>,
    /// By native id, the threads that have had it, each with the time of its first event.
    natives: FxHashMap<u64, Vec<(i64, ThreadId)>>,
    /// The thread whose calls are taken for the parents of those that have none.
    host: Option<ThreadId>,
    /// OpenMP's parallel regions, in order.
    parallel: Vec<RegionId>,
    depths: ForkDepths,
}

struct Thread<'a, L> {
    strand: Strand<'a>,
    links: L,
    next_link: Option<Link>,
    /// The regions that it enters, in order, if its parents are to be inferred.
    regions: Option<Vec<RegionId>>,
    /// When the adoption ends that was inferred, or whose release is not in the trace.
    release_at: Option<i64>,
}

/// What a thread does next that concerns another.
enum Meeting {
    Link(Link),
    Infer { end: i64 },
    Release,
}

impl<L> Thread<'_, L> {
    fn next_meeting(&self) -> Option<(i64, Meeting)> {
        let link = self.next_link.map(|link| (link.time, Meeting::Link(link)));
        let release = self.release_at.map(|time| (time, Meeting::Release));
        let root = self.regions.as_ref().and(self.strand.next_root());
        let root = root.map(|call| (call.start, Meeting::Infer { end: call.end }));
        [link, release, root]
            .into_iter()
            .flatten()
            .min_by_key(|meeting| meeting.0)
    }
}

impl<'a, L: Iterator<Item = Result<Link>>> Sweep<'a, L> {
    fn new(
        run: &Run,
        rank: &'a Rank,
        infers: bool,
        links_of: impl Fn(ThreadId) -> L,
    ) -> Result<Self> {
        let (mut loom, mut threads) = (Loom::default(), Vec::new());
        let mut natives = FxHashMap::<_, Vec<_>>::default();
        let host = rank.main_thread().filter(|_| infers);
        for (id, calls) in rank.thread_ids().zip(rank.whole_calls_of_all()?) {
            let (strand, mut links) = (Strand::new(rank, id, calls, &mut loom)?, links_of(id));
            let (next_link, about) = (links.next().transpose()?, rank.thread(id));
            let starts = next_link.iter().map(|link| link.time);
            if let Some(first) = starts.chain(strand.next_start()).min() {
                let bearers = natives.entry(about.native_id).or_default();
                bearers.push((first, id));
            }
            let is_guest = host.is_some_and(|host| host != id) && about.task.is_none();
            let regions = is_guest.then(|| {
                let mut regions = Vec::from_iter(about.slices.iter().map(|slice| slice.region));
                regions.extend(about.enclosing_calls().map(|call| call.region()));
                regions.sort_unstable();
                regions
            });
            threads.push(Thread {
                strand,
                links,
                next_link,
                regions,
                release_at: None,
            });
        }
        natives.values_mut().for_each(|it| it.sort_unstable());
        let is_parallel = |&region: &RegionId| {
            let name = run.name_of(run.recorded_region(region));
            matches!(Construct::of(name), Some((Construct::Parallel, _)))
        };
        Ok(Self {
            rank,
            parallel: run.region_ids().filter(is_parallel).collect(),
            loom,
            threads,
            natives,
            host,
            depths: FxHashMap::default(),
        })
    }

    fn run(&mut self) -> Result<()> {
        let due = |sweep: &Self, id| Some(Reverse((sweep.next_meeting(id)?, id)));
        let mut queue = BinaryHeap::from_iter(self.rank.thread_ids().flat_map(|id| due(self, id)));
        while let Some(Reverse((turn, id))) = queue.pop() {
            if let Some(later) = self.meet(id, turn)? {
                queue.push(Reverse((later, id)));
                continue;
            }
            if self.next_meeting(id).is_none() {
                self.plan_missing_release(id);
            }
            queue.extend(due(self, id));
        }
        for id in self.rank.thread_ids() {
            self.catch_up(id, i64::MAX)?;
        }
        Ok(())
    }

    fn next_meeting(&self, id: ThreadId) -> Option<i64> {
        Some(self.threads[id.index()].next_meeting()?.0)
    }

    fn strand(&mut self, id: ThreadId) -> (&mut Strand<'a>, &mut Loom) {
        (&mut self.threads[id.index()].strand, &mut self.loom)
    }

    /// Brings a thread up to `time`, but not past a meeting of its own. Returns how far that is.
    fn catch_up(&mut self, id: ThreadId, time: i64) -> Result<i64> {
        let time = self.next_meeting(id).map_or(time, |next| next.min(time));
        let (strand, loom) = self.strand(id);
        strand.run_until(time, loom)?;
        Ok(time)
    }

    /// Holds a thread's next meeting, or returns a later turn for it.
    fn meet(&mut self, id: ThreadId, turn: i64) -> Result<Option<i64>> {
        let Some((time, meeting)) = self.threads[id.index()].next_meeting() else {
            return Ok(None);
        };
        self.catch_up(id, time)?;
        match meeting {
            Meeting::Link(link) => {
                if let Some(later) = self.awaited_fork(id, link).filter(|&later| later > turn) {
                    return Ok(Some(later));
                }
                self.follow(id, link)?;
                let thread = &mut self.threads[id.index()];
                thread.next_link = thread.links.next().transpose()?;
            }
            Meeting::Infer { end } => self.infer(id, time, end)?,
            Meeting::Release => {
                self.threads[id.index()].release_at = None;
                self.release(id, time)?;
            }
        }
        Ok(None)
    }

    /// The turn after the next link of the thread that forked, if that may be the fork.
    fn awaited_fork(&self, id: ThreadId, link: Link) -> Option<i64> {
        let LinkStep::Adopt { thread, fork, .. } = link.step else {
            return None;
        };
        let forker = self.bearer(thread, link.time).filter(|&it| it != id)?;
        let forker = &self.threads[forker.index()];
        let next = forker.next_link?.time;
        let is_near = next <= link.time.saturating_add(SKEW_NS);
        (is_near && fork != ForkId::NONE && forker.strand.forked(fork).is_none())
            .then(|| next.saturating_add(1))
    }

    /// The thread that had a native id at some time. The system uses ids again.
    fn bearer(&self, native_id: u64, time: i64) -> Option<ThreadId> {
        let bearers = self.natives.get(&native_id)?;
        let begun = bearers.partition_point(|bearer| bearer.0 <= time);
        Some(bearers[begun.saturating_sub(1)].1)
    }

    fn follow(&mut self, id: ThreadId, Link { time, step }: Link) -> Result<()> {
        match step {
            LinkStep::Fork(fork) => self.strand(id).0.fork(fork),
            LinkStep::Release => self.release(id, time)?,
            LinkStep::Adopt {
                thread,
                fork,
                age_ns,
                depth,
            } => {
                let (forked_at, mut parent) = (time.saturating_sub(age_ns), None);
                if let Some(forker) = self.bearer(thread, forked_at) {
                    self.catch_up(forker, time)?;
                    let (strand, loom) = self.strand(forker);
                    let depth = depth.map(|depth| depth as usize);
                    strand.deepen(time, depth.unwrap_or(0), loom)?;
                    let found = (strand.forked(fork)).unwrap_or_else(|| {
                        strand.open_since(forked_at, depth.unwrap_or(usize::MAX))
                    });
                    if (self.rank.clip.as_ref()).is_some_and(|it| !it.has(forker, forked_at)) {
                        let key = ForkKey::new(thread, fork, forked_at);
                        self.depths.entry(key).or_insert(found.depth);
                    }
                    parent = Some(found);
                }
                self.adopt(id, time, parent)?;
            }
        }
        Ok(())
    }

    fn infer(&mut self, id: ThreadId, start: i64, end: i64) -> Result<()> {
        let mut parent = None;
        if let Some(host) = self.host {
            self.catch_up(host, start.saturating_add(1))?;
            // The host may do the same work at the same time, and is then no parent but a peer.
            let regions = self.threads[id.index()].regions.as_deref();
            let strand = &self.threads[host.index()].strand;
            parent = Some(strand.containing(end, regions.unwrap_or_default()));
        }
        // A call of no length has to be begun all the same.
        self.threads[id.index()].release_at = Some(end.max(start.saturating_add(1)));
        self.adopt(id, start, parent)
    }

    fn adopt(&mut self, id: ThreadId, time: i64, parent: Option<Parent>) -> Result<()> {
        let parent = parent.filter(|it| self.loom.places.path(it.place).is_some());
        if parent.is_some_and(|it| self.is_in_team_under(id, it.place)) {
            self.strand(id).0.pass_over_adoption();
            return Ok(());
        }
        let helped = (parent.and_then(|it| it.stay)).filter(|stay| stay.thread != id);
        let (strand, loom) = self.strand(id);
        let place = parent.map_or(strand.root, |it| loom.places.crew(it.place));
        let is_adopted = strand.adopt(time, place, helped, loom);
        self.count_helper(helped.filter(|_| is_adopted), time, 1)
    }

    /// Whether a thread is in a parallel region that `parent` is around. It then works for that
    /// call already, and to adopt it as well would take its work out of the region.
    fn is_in_team_under(&self, id: ThreadId, parent: PlaceId) -> bool {
        let places = &self.loom.places;
        let is_parallel = |place| match places.get(place) {
            Place::Call(region) => self.parallel.binary_search(&region).is_ok(),
            _ => false,
        };
        let here = (!self.parallel.is_empty()).then(|| self.threads[id.index()].strand.place());
        let mut outwards = std::iter::successors(here, |&it| places.parent(it));
        let first = outwards.find(|&it| it == parent || is_parallel(it));
        first.is_some_and(|it| it != parent) && outwards.any(|it| it == parent)
    }

    fn release(&mut self, id: ThreadId, time: i64) -> Result<()> {
        let (strand, loom) = self.strand(id);
        let helped = strand.release(time, loom);
        self.count_helper(helped, time, -1)
    }

    fn count_helper(&mut self, stay: Option<StayId>, time: i64, change: i32) -> Result<()> {
        if let Some(stay) = stay {
            let time = self.catch_up(stay.thread, time)?;
            let (strand, loom) = self.strand(stay.thread);
            strand.count_helper(stay, time, change, loom);
        }
        Ok(())
    }

    /// An adoption with no release goes on as long as its parent and its thread's calls, if those
    /// had not ended either. Otherwise nothing says that it outlasted the thread's last event.
    fn plan_missing_release(&mut self, id: ThreadId) {
        let strand = &self.threads[id.index()].strand;
        let Some(helped) = strand.adoption() else {
            return;
        };
        let parent =
            helped.and_then(|it| self.threads[it.thread.index()].strand.end_of_unended(it));
        // The sampler may have seen a thread for longer than any open call is known to have lasted.
        let thread = self.rank.thread(id);
        let unended = thread.enclosing_calls().map(|call| call.end).chain(parent);
        let last = (unended.max()).map_or(self.rank.true_end(id), |end| end.max(thread.span.end));
        self.threads[id.index()].release_at = Some(last.max(strand.now()));
    }
}
