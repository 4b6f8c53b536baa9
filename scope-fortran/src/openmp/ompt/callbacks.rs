//! What the runtime calls as regions, waits and tasks begin and end.

use std::cell::Cell;
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use scope_trace::openmp::Construct;

use super::super::member::{self, Fork};
use super::levels::Levels;
use super::own_code::is_in_runtime;
use super::task::Task;

/// `ompt_data_t`: a word that the runtime keeps for us with each region and task.
pub(super) type Data = *mut usize;
type Unused = *const c_void;

const BEGIN: c_int = 1;
const INITIAL_TASK: c_int = 0x1;
const EXPLICIT_TASK: c_int = 0x4;
const LEAGUE: c_int = 0x4000_0000;

#[derive(Clone, Copy)]
struct Level {
    fork: Fork,
    return_address: usize,
    /// That of the region around it.
    outer_return_address: usize,
}

struct Thread {
    levels: Levels<Level>,
    /// Of the region that it is a member of.
    return_address: Cell<usize>,
    /// See [`on_behalf_of`].
    caller: Cell<usize>,
}

thread_local! {
    static THREAD: Thread = const {
        Thread {
            levels: Levels::new(),
            return_address: Cell::new(0),
            caller: Cell::new(0),
        }
    };
}

/// `LocalKey::with` is not inlined around a large closure.
#[inline(always)]
fn with_thread<T>(work: impl FnOnce(&Thread) -> T) -> T {
    // SAFETY: it has no destructor, and so lasts as long as this thread.
    work(unsafe { &*THREAD.with(ptr::from_ref) })
}

/// Runs `call`, which hands one of GCC's entry points on to this runtime. The runtime would take
/// our code for the program's, so the construct is said to be at `address`.
#[inline(always)]
pub(in super::super) fn on_behalf_of<T>(address: usize, call: impl FnOnce() -> T) -> T {
    with_thread(|thread| thread.caller.set(address));
    let result = call();
    with_thread(|thread| thread.caller.set(0));
    result
}

impl Thread {
    /// An address in the line of the construct that the runtime reports.
    #[inline(always)]
    fn construct_at(&self, return_address: usize) -> usize {
        match self.caller.get() {
            // Of a few constructs, the runtime reports a place in itself. The region's is nearer.
            0 if is_in_runtime(return_address) => self.return_address.get().saturating_sub(1),
            0 => return_address.saturating_sub(1),
            address => address,
        }
    }
}

extern "C" fn parallel_begin(
    _: Data,
    _: Unused,
    parallel: Data,
    _: c_uint,
    flags: c_int,
    return_address: usize,
) {
    with_thread(|thread| {
        // The runtime's own regions, such as those that start a league's teams, have no address.
        let address = thread.construct_at(return_address);
        let is_programs = flags & LEAGUE == 0 && address != 0;
        let level = thread.levels.push(|| Level {
            fork: Fork::begin(is_programs.then_some(address)),
            return_address,
            outer_return_address: thread.return_address.get(),
        });
        // SAFETY: the runtime lends us this word.
        unsafe { parallel.write(level.map_or(0, |it| it.as_ptr().expose_provenance())) };
    });
}

extern "C" fn parallel_end(_: Data, _: Data, _: c_int, _: usize) {
    with_thread(|thread| {
        thread.levels.pop(|level| {
            level.fork.join();
            thread.return_address.set(level.outer_return_address);
        });
    });
}

extern "C" fn implicit_task(
    endpoint: c_int,
    parallel: Data,
    _: Data,
    _: c_uint,
    index: c_uint,
    flags: c_int,
) {
    if flags & INITIAL_TASK != 0 {
        return;
    }
    with_thread(|thread| {
        if endpoint != BEGIN {
            // A team of one thread has no closing barrier.
            if !thread.levels.is_too_deep() {
                member::end_share();
            }
            return;
        }
        thread.caller.set(0);
        // SAFETY: the word is 0 or points to a level of the forking thread, which leaves it alone
        // until every member has reached the closing barrier.
        let level = unsafe {
            let word = parallel.as_ref().map_or(0, |word| *word);
            ptr::with_exposed_provenance::<Level>(word).as_ref()
        };
        if level.is_some() || index != 0 {
            (thread.return_address).set(level.map_or(0, |level| level.return_address));
            member::begin_share(level.and_then(|level| level.fork.team()));
        }
    });
}

extern "C" fn wait(kind: c_int, endpoint: c_int, _: Data, _: Data, return_address: usize) {
    /// Before OpenMP 5.1, the barriers at the end of a loop and of a region were of one kind.
    const IMPLICIT_BARRIER: c_int = 2;
    const TASKWAIT: c_int = 5;
    const TASKGROUP: c_int = 6;
    const CLOSING_BARRIER: c_int = 9;
    const BARRIER_OF_LEAGUE: c_int = 10;

    with_thread(|thread| {
        let address = || thread.construct_at(return_address);
        let is_of_region = || [0, thread.return_address.get()].contains(&return_address);
        match kind {
            _ if thread.levels.is_too_deep() => {}
            _ if endpoint != BEGIN => member::end_wait(),
            BARRIER_OF_LEAGUE => {}
            CLOSING_BARRIER => member::end_share(),
            IMPLICIT_BARRIER if is_of_region() => member::end_share(),
            TASKWAIT | TASKGROUP => member::begin_wait(Construct::TaskWait, address()),
            _ => member::begin_wait(Construct::Barrier, address()),
        }
    });
}

extern "C" fn task_create(_: Data, _: Unused, task: *mut Task, flags: c_int, _: c_int, at: usize) {
    if flags & EXPLICIT_TASK == 0 || !member::is_working() {
        return;
    }
    let address = with_thread(|thread| thread.construct_at(at));
    if let Some(region) = member::region(Construct::Task, address) {
        // SAFETY: the runtime lends us this word.
        unsafe { task.write(Task::of(region)) };
    }
}

extern "C" fn task_schedule(prior: *mut Task, status: c_int, next: *mut Task) {
    const COMPLETE: c_int = 1;
    const YIELD: c_int = 2;
    const CANCEL: c_int = 3;
    const DETACH: c_int = 4;
    const SWITCH: c_int = 7;

    with_thread(|thread| thread.caller.set(0));
    // SAFETY: these are the words of the task that this thread leaves and of the one that it turns
    // to. No other thread runs either.
    unsafe {
        match status {
            YIELD | SWITCH if !next.is_null() && (*next).is_ready() => (*next).begin(),
            // An untied task that is switched away from may go on later, on any thread.
            COMPLETE | YIELD | CANCEL | DETACH | SWITCH if !prior.is_null() => (*prior).end(),
            _ => {}
        }
    }
}

/// Each with its number in `ompt_callbacks_t`.
pub(super) fn by_number() -> [(c_int, *const ()); 6] {
    [
        (3, parallel_begin as *const ()),
        (4, parallel_end as _),
        (5, task_create as _),
        (6, task_schedule as _),
        (7, implicit_task as _),
        (16, wait as _),
    ]
}
