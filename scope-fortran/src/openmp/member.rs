//! What a thread records as it forks a team, works in one, waits and runs tasks.
//!
//! Reading the clock is most of the cost, so a link takes the time of the enter or exit beside it.

use std::cell::Cell;

use scope::internal::code::region_at;
use scope::internal::{self, enter, exit, raw};
use scope::{Parent, Region};
use scope_trace::openmp::Construct;

use super::by_address::ByAddress;

/// One execution of a parallel region, as its members need to know it.
#[derive(Clone, Copy)]
pub(super) struct Team {
    epoch: u64,
    parent: Parent,
    work: Region,
}

/// A thread's part in the team that it was in last.
#[derive(Clone, Copy)]
struct Member {
    /// A worker keeps it after its share, for the tasks that it runs at the closing barrier.
    team: Option<Team>,
    share: Option<Share>,
    /// The wait that it is in, in the innermost task if it is in one.
    wait: Option<Region>,
    /// The outermost task that it is running.
    task: Option<Task>,
}

/// The thread's call of `omp work`.
#[derive(Clone, Copy)]
struct Share {
    /// The epoch of its adoption by the parallel region.
    adopted: u64,
    is_recorded: bool,
}

#[derive(Clone, Copy)]
struct Task {
    recorded_as: Option<Region>,
    /// Whether it began at the closing barrier, and so needed a share of its own.
    has_own_share: bool,
}

const OUTSIDE: Member = Member {
    team: None,
    share: None,
    wait: None,
    task: None,
};

thread_local!(static MEMBER: Cell<Member> = const { Cell::new(OUTSIDE) });

/// Nothing that `change` calls comes back here, but for a signal handler that uses OpenMP.
#[inline(always)]
fn with_member<T>(change: impl FnOnce(&mut Member) -> T) -> T {
    // SAFETY: the cell is this thread's, and OpenMP does not allow its use in a signal handler.
    change(unsafe { &mut *MEMBER.with(Cell::as_ptr) })
}

/// The region of the construct at `address`, unless there is no room for it.
#[inline(always)]
pub(super) fn region(construct: Construct, address: usize) -> Option<Region> {
    static REGIONS: ByAddress = ByAddress::new();
    let find = || Some(region_at(address, construct.pattern())?.id() as usize + 1);
    let found = REGIONS.get(address << 3 | construct as usize, find)?;
    Some(Region::from_id(found as u32 - 1))
}

/// A parallel region, on the thread that began it.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    /// The call and its team, if it is recorded.
    recorded: Option<(Region, Team)>,
    outer: Member,
}

impl Fork {
    /// Begins the parallel region at `address`. One without an address is not recorded.
    #[inline(always)]
    pub(super) fn begin(address: Option<usize>) -> Self {
        let begin = |epoch| {
            let address = address?;
            let parallel = region(Construct::Parallel, address)?;
            let work = region(Construct::Work, address)?;
            let began = raw::time_of(raw::enter(epoch, parallel.id())?);
            let parent = Parent::while_open(epoch, began).recorded();
            let team = Team {
                epoch,
                parent,
                work,
            };
            Some((parallel, team))
        };
        Self {
            recorded: internal::openmp_epoch().and_then(begin),
            outer: MEMBER.replace(OUTSIDE),
        }
    }

    /// Nothing, if the region is not recorded.
    #[inline(always)]
    pub(super) fn team(&self) -> Option<Team> {
        self.recorded.map(|(_, team)| team)
    }

    /// All members have left the closing barrier.
    #[inline(always)]
    pub(super) fn join(&self) {
        if let Some((parallel, team)) = self.recorded {
            exit(team.epoch, parallel);
        }
        MEMBER.set(self.outer);
    }
}

/// This thread begins its share of a parallel region.
#[inline(always)]
pub(super) fn begin_share(team: Option<Team>) {
    with_member(|member| {
        *member = Member { team, ..OUTSIDE };
        member.begin_share();
    });
}

/// It has reached the closing barrier.
#[inline(always)]
pub(super) fn end_share() {
    with_member(Member::end_share);
}

/// Whether this thread is at work in a region that is recorded.
#[inline(always)]
pub(super) fn is_working() -> bool {
    with_member(|member| member.share.is_some())
}

/// It begins to wait at the barrier, or for the tasks, at `address`.
#[inline(always)]
pub(super) fn begin_wait(construct: Construct, address: usize) {
    with_member(|member| {
        if member.share.is_some() {
            member.wait = member.enter(region(construct, address));
        }
    });
}

#[inline(always)]
pub(super) fn end_wait() {
    with_member(|member| {
        let wait = member.wait.take();
        member.exit(wait);
    });
}

/// What a task interrupted, to be handed to [`end_task`].
#[derive(Clone, Copy)]
pub(super) struct Interrupted {
    pub wait: Option<Region>,
    pub was_in_task: bool,
}

/// This thread begins to run a task.
///
/// Only the outermost task on a thread is a call, because a recursion through two task constructs
/// would give each task a call path of its own. A task inside it pauses the wait that it
/// interrupts, so that its time is still work.
#[inline(always)]
pub(super) fn begin_task(task: Region) -> Interrupted {
    with_member(|member| {
        let (wait, was_in_task) = (member.wait.take(), member.task.is_some());
        if was_in_task {
            member.exit(wait);
        } else {
            let has_own_share = member.share.is_none();
            if has_own_share {
                member.begin_share();
            }
            member.task = Some(Task {
                recorded_as: member.enter(Some(task)),
                has_own_share,
            });
        }
        Interrupted { wait, was_in_task }
    })
}

#[inline(always)]
pub(super) fn end_task(Interrupted { wait, was_in_task }: Interrupted) {
    with_member(|member| {
        if was_in_task {
            member.wait = member.enter(wait);
        } else if let Some(task) = member.task.take() {
            member.exit(task.recorded_as);
            member.wait = wait;
            if task.has_own_share {
                member.end_share();
            }
        }
    });
}

impl Member {
    #[inline(always)]
    fn begin_share(&mut self) {
        internal::spare_loader();
        self.share = self.team.as_ref().map(|team| {
            let adopt = |time| team.parent.adopt_at(time).into_epoch();
            let (adopted, is_recorded) = raw::enter_after(team.epoch, team.work.id(), adopt);
            Share {
                adopted,
                is_recorded,
            }
        });
    }

    #[inline(always)]
    fn end_share(&mut self) {
        if let (Some(share), Some(team)) = (self.share.take(), &self.team) {
            if share.is_recorded {
                let tick = raw::exit(team.epoch, team.work.id());
                internal::release_at(share.adopted, || raw::time_of(tick));
            } else {
                internal::release(share.adopted);
            }
        }
    }

    /// Returns the region, if its call is recorded.
    #[inline(always)]
    fn enter(&self, region: Option<Region>) -> Option<Region> {
        let epoch = self.team.as_ref()?.epoch;
        region.filter(|&region| enter(epoch, region))
    }

    #[inline(always)]
    fn exit(&self, region: Option<Region>) {
        if let (Some(region), Some(team)) = (region, &self.team) {
            exit(team.epoch, region);
        }
    }
}
