//! Compares the threads of a team at each barrier of each execution of a parallel region.
//!
//! A call's end is known when it begins. So a share is first counted as work to its end, and each
//! wait in it then takes its own time off again. Only the executions under way are in memory.

use std::collections::BTreeMap;

use scope_trace::ids::{RegionId, ThreadId};
use scope_trace::openmp::Construct;
use scope_trace::side::{Link, LinkStep};

use super::model::Balance;
use super::names::Constructs;
use super::side_by_side::{Event, for_each_event};
use crate::error::Result;
use crate::run::{Rank, Records, records, take_due};

/// No thread leaves a barrier before the last has come, but two threads' times can be this far off.
const CLOCKS_APART_NS: i64 = 2_000;

/// What the executions on one rank add up to.
#[derive(Default)]
pub(super) struct Executions {
    /// By parallel region and the wait at their end: how many there were, and their work.
    pub loops: BTreeMap<(RegionId, RegionId), (f64, Balance)>,
    /// By outermost region: its largest team, and its work.
    pub regions: BTreeMap<RegionId, (usize, Balance)>,
    /// By thread, the time of the outermost regions that it took part in.
    pub present_ns: Vec<i64>,
    /// The time during which any region was under way.
    pub parallel_ns: i64,
    /// The most threads that were in outermost regions at once.
    pub threads: usize,
}

/// A region from fork to join.
struct Execution {
    number: u64,
    region: RegionId,
    forker: ThreadId,
    start: i64,
    end: i64,
    /// The number of the one that it is nested in.
    outer: Option<u64>,
    members: Vec<Member>,
    /// The latest barrier that any member has come to, and when the first left it.
    barrier: Option<(RegionId, i64)>,
}

struct Member {
    thread: ThreadId,
    /// Its work up to that barrier and in it, if it has come there.
    before_ns: Option<i64>,
    /// Its work after that.
    after_ns: i64,
}

/// A call that a thread is in.
#[derive(Clone, Copy)]
struct Inside {
    end: i64,
    /// The number of the execution, and the thread's place among its members.
    member: (u64, usize),
    is_wait: bool,
    is_at_barrier: bool,
}

struct Reader<'a> {
    rank: &'a Rank,
    under_way: Vec<Execution>,
    forks: u64,
    /// By thread, outermost first.
    inside: Vec<Vec<Inside>>,
    links: BTreeMap<ThreadId, Records<'a, Link>>,
    parallel_until: i64,
    sums: Executions,
}

pub(super) fn read(rank: &Rank, constructs: &Constructs) -> Result<Executions> {
    let mut reader = Reader {
        rank,
        under_way: Vec::new(),
        forks: 0,
        inside: vec![Vec::new(); rank.threads.len()],
        links: BTreeMap::new(),
        parallel_until: i64::MIN,
        sums: Executions {
            present_ns: vec![0; rank.threads.len()],
            ..Executions::default()
        },
    };
    for_each_event(rank, constructs, |event| reader.take(&event))?;
    reader.join_until(i64::MAX);
    Ok(reader.sums)
}

impl Reader<'_> {
    fn take(&mut self, event: &Event) -> Result<()> {
        let inside = &mut self.inside[event.thread.index()];
        while inside.last().is_some_and(|it| it.end <= event.time.start) {
            inside.pop();
        }
        let entered = match (event.construct, inside.last().copied()) {
            (Construct::Parallel, outer) => self.fork(event, outer),
            (Construct::Work, _) => self.begin_share(event)?,
            (_, None) => None,
            (_, Some(outer)) => self.interrupt(event, outer),
        };
        self.inside[event.thread.index()].extend(entered);
        Ok(())
    }

    fn fork(&mut self, event: &Event, outer: Option<Inside>) -> Option<Inside> {
        let (start, end) = (event.time.start, event.time.end);
        self.join_until(start);
        let new_ns = end.saturating_sub(start.max(self.parallel_until)).max(0);
        self.sums.parallel_ns = self.sums.parallel_ns.saturating_add(new_ns);
        self.parallel_until = self.parallel_until.max(end);
        self.forks += 1;
        self.under_way.push(Execution {
            number: self.forks,
            region: event.region,
            forker: event.thread,
            start,
            end,
            outer: outer.map(|it| it.member.0),
            members: Vec::new(),
            barrier: None,
        });
        None
    }

    fn begin_share(&mut self, event: &Event) -> Result<Option<Inside>> {
        let fits = |it: &Execution| it.region == event.region && event.time.start <= it.end;
        let forker = match self.under_way.iter().filter(|it| fits(it)).count() {
            0 | 1 => None,
            _ => self.forker_of(event)?,
        };
        let is_its = |it: &Execution| {
            fits(it) && forker.is_none_or(|id| self.rank.thread(it.forker).native_id == id)
        };
        let Some(execution) = self.under_way.iter_mut().rfind(|it| is_its(it)) else {
            return Ok(None);
        };
        // Each task at the closing barrier is one more share.
        let members = &mut execution.members;
        let known = members.iter().position(|it| it.thread == event.thread);
        let place = known.unwrap_or_else(|| {
            members.push(Member {
                thread: event.thread,
                before_ns: None,
                after_ns: 0,
            });
            members.len() - 1
        });
        members[place].after_ns = members[place].after_ns.saturating_add(length(event));
        let member = (execution.number, place);
        let outermost = self.under_way.iter().filter(|it| it.outer.is_none());
        let at_once = outermost
            .filter(|it| event.time.start <= it.end)
            .map(|it| it.members.len());
        self.sums.threads = self.sums.threads.max(at_once.sum());
        Ok(Some(Inside {
            end: event.time.end,
            member,
            is_wait: false,
            is_at_barrier: false,
        }))
    }

    /// The native id of the thread that a share is for. Several can be in one region at once.
    fn forker_of(&mut self, event: &Event) -> Result<Option<u64>> {
        let open = || records(self.rank.side(event.thread));
        let links = self.links.entry(event.thread).or_insert_with(open);
        let mut forker = None;
        while let Some(link) = take_due(links, |it| it.time <= event.time.start)? {
            if let LinkStep::Adopt { thread, .. } = link.step {
                forker = Some(thread);
            }
        }
        if links.peek().is_none() {
            self.links.remove(&event.thread);
        }
        Ok(forker)
    }

    /// Takes a wait or a task.
    fn interrupt(&mut self, event: &Event, outer: Inside) -> Option<Inside> {
        let index = (self.under_way.iter()).rposition(|it| it.number == outer.member.0)?;
        let is_barrier = event.construct == Construct::Barrier && !outer.is_at_barrier;
        let is_wait = event.construct.is_wait();
        if is_barrier {
            self.come_to_barrier(index, event, outer);
        } else if is_wait != outer.is_wait {
            let member = &mut self.under_way[index].members[outer.member.1];
            let before = member.before_ns.as_mut().filter(|_| outer.is_at_barrier);
            let work = before.unwrap_or(&mut member.after_ns);
            *work = work.saturating_add(if is_wait {
                -length(event)
            } else {
                length(event)
            });
        }
        Some(Inside {
            end: event.time.end,
            is_wait,
            is_at_barrier: is_barrier || outer.is_at_barrier,
            ..outer
        })
    }

    fn come_to_barrier(&mut self, index: usize, event: &Event, share: Inside) {
        let execution = &self.under_way[index];
        let is_left = |(_, left): (_, i64)| event.time.start > left.saturating_add(CLOCKS_APART_NS);
        if execution.members[share.member.1].before_ns.is_some()
            || execution.barrier.is_some_and(is_left)
        {
            self.leave_barrier(index);
        }
        let execution = &mut self.under_way[index];
        let (_, left) = execution.barrier.get_or_insert((event.region, i64::MAX));
        *left = event.time.end.min(*left);
        let member = &mut execution.members[share.member.1];
        let rest = |from| share.end.saturating_sub(from);
        member.before_ns = Some(member.after_ns.saturating_sub(rest(event.time.start)));
        member.after_ns = rest(event.time.end);
    }

    fn leave_barrier(&mut self, index: usize) {
        let execution = &mut self.under_way[index];
        if let Some((barrier, _)) = execution.barrier.take() {
            let members = execution.members.iter_mut();
            let work = Balance::of(members.filter_map(|it| it.before_ns.take()));
            self.count_loop(index, barrier, work);
        }
    }

    fn count_loop(&mut self, index: usize, end: RegionId, work: Balance) {
        let execution = &self.under_way[index];
        // Nested teams run side by side, so their times are means over the teams around them.
        let outer = |it: &&Execution| self.under_way.iter().find(|o| Some(o.number) == it.outer);
        let around = std::iter::successors(Some(execution), outer).skip(1);
        let teams: f64 = around.map(|it| it.members.len().max(1) as f64).product();
        let (calls, sum) = self.sums.loops.entry((execution.region, end)).or_default();
        *calls += 1.0;
        sum.add(work, 1.0 / teams);
        if execution.outer.is_none() {
            let (threads, sum) = self.sums.regions.entry(execution.region).or_default();
            *threads = execution.members.len().max(*threads);
            sum.add(work, 1.0);
        }
    }

    /// Ends the executions that were over by `time`, the nested ones first.
    fn join_until(&mut self, time: i64) {
        while let Some(index) = self.under_way.iter().rposition(|it| it.end <= time) {
            self.leave_barrier(index);
            let execution = &self.under_way[index];
            let work = Balance::of(execution.members.iter().map(|it| it.after_ns));
            self.count_loop(index, execution.region, work);
            let execution = self.under_way.remove(index);
            for member in execution
                .members
                .iter()
                .filter(|_| execution.outer.is_none())
            {
                let present = &mut self.sums.present_ns[member.thread.index()];
                *present = present.saturating_add(execution.end.saturating_sub(execution.start));
            }
        }
    }
}

fn length(event: &Event) -> i64 {
    event.time.end.saturating_sub(event.time.start)
}
