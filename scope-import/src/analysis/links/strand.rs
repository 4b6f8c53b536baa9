//! One thread in the sweep. Each of its moments goes to the call or adoption that began last.
//!
//! All times here are true ones, as a window makes those at its edge equal. Only lengths are
//! measured through the window.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::side::{Adopted, ForkId};
use scope_trace::steps::Spool;
use scope_trace::tree::Stats;

use super::marks::Marks;
use super::places::{PlaceId, Places};
use super::stay::{Parent, Stay, StayId, StaySums};
use crate::error::Result;
use crate::run::{Mark, Rank, WholeCall, WholeCalls};

/// A parent is known for this many more forks of its thread, and after that while it is open.
const FORKS_KEPT: usize = 1 << 16;

/// What all the strands of a rank add to.
#[derive(Default)]
pub(super) struct Loom {
    pub places: Places,
    pub spool: Spool,
}

struct OpenCall {
    stay: Stay,
    call: WholeCall,
    /// Its time in no nested call, adopted or not.
    exclusive_ns: i64,
    /// For how long the call around it had been helped when it began.
    outer_helped_ns: i64,
}

pub(super) struct Strand<'a> {
    rank: &'a Rank,
    thread: ThreadId,
    pub root: PlaceId,
    source: WholeCalls<'a>,
    next: Option<WholeCall>,
    calls: Vec<OpenCall>,
    /// Each with the stay of another thread that it helps.
    adoptions: Vec<(Stay, Option<StayId>)>,
    /// Adoptions without effect, which only have to be paired with their releases: how many real
    /// ones they are inside, and how many of them there are.
    passed_over: Vec<(usize, u64)>,
    forks: VecDeque<(ForkId, Parent)>,
    now: i64,
    stays: u64,
    calls_begun: u64,
    pub tallies: FxHashMap<PlaceId, StaySums>,
    pub marks: Marks,
}

impl<'a> Strand<'a> {
    pub(super) fn new(
        rank: &'a Rank,
        thread: ThreadId,
        mut source: WholeCalls<'a>,
        loom: &mut Loom,
    ) -> Result<Self> {
        Ok(Self {
            rank,
            thread,
            root: loom.places.root(thread),
            next: source.next().transpose()?,
            source,
            calls: Vec::new(),
            adoptions: Vec::new(),
            passed_over: Vec::new(),
            forks: VecDeque::new(),
            now: i64::MIN,
            stays: 0,
            calls_begun: 0,
            tallies: FxHashMap::default(),
            marks: Marks::default(),
        })
    }

    pub(super) fn now(&self) -> i64 {
        self.now
    }

    pub(super) fn place(&self) -> PlaceId {
        self.innermost().place
    }

    /// The next call to begin, if the thread is in no call or adoption.
    pub(super) fn next_root(&self) -> Option<WholeCall> {
        self.next
            .filter(|_| self.calls.is_empty() && self.adoptions.is_empty())
    }

    /// Begins the calls before `time`, and ends those that end by then.
    pub(super) fn run_until(&mut self, time: i64, loom: &mut Loom) -> Result<()> {
        while let Some(call) = self.next.filter(|call| call.start < time) {
            self.begin(call, loom)?;
        }
        self.end_until(time, loom);
        Ok(())
    }

    /// Begins calls at `time` itself, until `depth` of them are open.
    pub(super) fn deepen(&mut self, time: i64, depth: usize, loom: &mut Loom) -> Result<()> {
        while let Some(call) = self.next.filter(|it| it.start <= time)
            && self.calls.len() < depth
        {
            self.begin(call, loom)?;
        }
        Ok(())
    }

    fn begin(&mut self, call: WholeCall, loom: &mut Loom) -> Result<()> {
        self.end_until(call.start, loom);
        self.advance(call.start, loom);
        let outer = self.innermost();
        if outer.stay.is_some_and(|stay| !stay.is_call) {
            let mark = Mark {
                calls_before: self.calls_begun,
                path: loom.places.path(outer.place),
                helped: None,
            };
            self.marks.push(mark, &loom.spool);
        }
        let open = OpenCall {
            stay: self.stay(loom.places.call(outer.place, call.shown.region())),
            call,
            exclusive_ns: 0,
            outer_helped_ns: self.helped_so_far(),
        };
        self.calls.push(open);
        self.calls_begun += 1;
        self.next = self.source.next().transpose()?;
        Ok(())
    }

    /// A call that ends before one inside it waits for that, and gets no more time meanwhile.
    fn end_until(&mut self, time: i64, loom: &Loom) {
        while let Some(end) = self.calls.last().map(|open| open.call.end)
            && end <= time
        {
            self.advance(end, loom);
            let Some(open) = self.calls.pop() else { break };
            let alongside = self.helped_so_far().wrapping_sub(open.outer_helped_ns);
            let alone = (end.wrapping_sub(open.call.start)).wrapping_sub(alongside);
            let (tally, shown) = (self.count(&open.stay), open.call.shown);
            (tally.stats).add(&Stats::of_call(shown.start, shown.end, open.exclusive_ns));
            tally.alongside_ns = (tally.alongside_ns).saturating_add(alongside.wrapping_sub(alone));
        }
    }

    fn helped_so_far(&self) -> i64 {
        (self.calls.last()).map_or(0, |open| open.stay.helped_until(self.now))
    }

    fn stay(&mut self, place: PlaceId) -> Stay {
        self.stays += 1;
        Stay::new(place, self.stays, self.now)
    }

    fn count(&mut self, stay: &Stay) -> &mut StaySums {
        let tally = self.tallies.entry(stay.place).or_insert(StaySums {
            stats: Stats::default(),
            own_ns: 0,
            waited_ns: 0,
            span: stay.start..self.now,
            alongside_ns: 0,
        });
        tally.own_ns = tally.own_ns.saturating_add(stay.own_ns);
        tally.waited_ns = tally.waited_ns.saturating_add(stay.waited_ns);
        tally.span = tally.span.start.min(stay.start)..self.now;
        tally
    }

    /// Gives the time since the last event to the innermost stay.
    fn advance(&mut self, time: i64, loom: &Loom) {
        if time <= self.now {
            return;
        }
        let times = std::mem::replace(&mut self.now, time)..time;
        let Some(id) = self.innermost().stay else {
            return;
        };
        let (ns, shown) = self.rank.in_window(self.thread, times);
        if let Some(open) = self.calls.last_mut() {
            open.exclusive_ns = open.exclusive_ns.saturating_add(ns);
        }
        let Some(stay) = self.find(id) else { return };
        stay.spend(ns);
        if let Some(path) = loom
            .places
            .path(stay.place)
            .filter(|_| !id.is_call && ns > 0)
        {
            let mark = Mark {
                calls_before: self.calls_begun,
                path: Some(path),
                helped: Some((shown.start, shown.end)),
            };
            self.marks.push(mark, &loom.spool);
        }
    }

    #[inline]
    fn innermost(&self) -> Parent {
        self.among(self.calls.len(), self.adoptions.len())
    }

    /// The innermost of so many of the outermost calls and adoptions.
    #[inline]
    fn among(&self, calls: usize, adoptions: usize) -> Parent {
        let call = (calls.checked_sub(1)).map(|at| (&self.calls[at].stay, true, at));
        let adoption = (adoptions.checked_sub(1)).map(|at| (&self.adoptions[at].0, false, at));
        let last = call
            .into_iter()
            .chain(adoption)
            .max_by_key(|it| it.0.number);
        Parent {
            place: last.map_or(self.root, |it| it.0.place),
            stay: last.map(|(stay, is_call, index)| StayId {
                thread: self.thread,
                is_call,
                index,
                number: stay.number,
            }),
            depth: calls,
        }
    }

    #[inline]
    fn find(&mut self, id: StayId) -> Option<&mut Stay> {
        let stay = match id.is_call {
            true => &mut self.calls.get_mut(id.index)?.stay,
            false => &mut self.adoptions.get_mut(id.index)?.0,
        };
        (stay.number == id.number).then_some(stay)
    }

    pub(super) fn fork(&mut self, id: ForkId) {
        if self.forks.back().is_some_and(|last| last.0.0 >= id.0) {
            self.forks.clear();
        } else if self.forks.len() == FORKS_KEPT {
            self.forks.pop_front();
        }
        self.forks.push_back((id, self.innermost()));
    }

    pub(super) fn forked(&self, id: ForkId) -> Option<Parent> {
        let index = self.forks.binary_search_by_key(&id.0, |fork| fork.0.0);
        Some(self.forks[index.ok()?].1)
    }

    /// The innermost stay that has lasted since `time`, in no more than `depth` calls.
    pub(super) fn open_since(&self, time: i64, depth: usize) -> Parent {
        let calls = self.calls.partition_point(|open| open.stay.start <= time);
        let adoptions = self.adoptions.partition_point(|it| it.0.start <= time);
        self.among(calls.min(depth), adoptions)
    }

    /// The innermost open call that lasts until `end`, and is neither of `regions` nor inside one.
    pub(super) fn containing(&self, end: i64, regions: &[RegionId]) -> Parent {
        let holds = |open: &&OpenCall| {
            open.call.end >= end && regions.binary_search(&open.call.shown.region()).is_err()
        };
        self.among(self.calls.iter().take_while(holds).count(), 0)
    }

    /// Returns whether it took place, so that it has to help `helped`.
    pub(super) fn adopt(
        &mut self,
        time: i64,
        place: PlaceId,
        helped: Option<StayId>,
        loom: &Loom,
    ) -> bool {
        if self.adoptions.len() == Adopted::DEEPEST {
            self.pass_over_adoption();
            return false;
        }
        self.advance(time, loom);
        let stay = self.stay(place);
        self.adoptions.push((stay, helped));
        true
    }

    pub(super) fn pass_over_adoption(&mut self) {
        match self.passed_over.last_mut() {
            Some((inside, count)) if *inside == self.adoptions.len() => *count += 1,
            _ => self.passed_over.push((self.adoptions.len(), 1)),
        }
    }

    /// Ends the innermost adoption, and returns the stay that it helped.
    pub(super) fn release(&mut self, time: i64, loom: &Loom) -> Option<StayId> {
        if let Some((inside, count)) = self.passed_over.pop_if(|it| it.0 == self.adoptions.len()) {
            self.passed_over
                .extend((count > 1).then_some((inside, count - 1)));
            return None;
        }
        self.advance(time, loom);
        let (stay, helped) = self.adoptions.pop()?;
        self.count(&stay);
        helped
    }

    /// Whether it is in an adoption, and then which stay that helps.
    pub(super) fn adoption(&self) -> Option<Option<StayId>> {
        Some(self.adoptions.last()?.1)
    }

    /// When a call ends, if it is one that had not ended when the trace was saved.
    pub(super) fn end_of_unended(&self, id: StayId) -> Option<i64> {
        let open = self.calls.get(id.index).filter(|_| id.is_call)?;
        (open.stay.number == id.number && open.call.is_open).then_some(open.call.end)
    }

    /// One more or one fewer thread works for a stay from `time` on.
    pub(super) fn count_helper(&mut self, id: StayId, time: i64, change: i32, loom: &Loom) {
        self.advance(time, loom);
        let now = self.now;
        if let Some(stay) = self.find(id) {
            stay.count_helper(now, change);
        }
    }

    pub(super) fn next_start(&self) -> Option<i64> {
        Some(self.next?.start)
    }
}
