//! What runs in place of the runtime's entry points.
//!
//! All of it is `unsafe` on the same terms: the arguments are what GCC passes to that entry point,
//! and each is handed on to the runtime's function of the same name and type.

use std::arch::global_asm;
use std::cell::Cell;
use std::ffi::{c_int, c_long, c_uint, c_void};

use scope::internal::openmp_epoch;
use scope_trace::openmp::Construct;

use super::super::member::{self, Fork, Team};
use super::super::ompt::on_behalf_of;
use super::bodies::{self, Body};
use super::entries::Entry;
use super::runtime::Runtime;
use super::tasks;

type Data = *mut c_void;

thread_local! {
    /// The runtime and the body of the parallel region that this thread is in, or was in last.
    static CURRENT: Cell<Option<(&'static Runtime, Body)>> = const { Cell::new(None) };
}

/// What the members of a team get in place of the body's data.
#[repr(C)]
struct Start {
    /// A copy of the data's first word, where the runtime looks for task reductions.
    reductions: usize,
    body: Body,
    data: Data,
    runtime: &'static Runtime,
    team: Option<Team>,
}

unsafe extern "C-unwind" fn share(start: Data) {
    // SAFETY: the forking thread keeps its `Start` until the region has ended.
    let start = unsafe { &*start.cast::<Start>() };
    CURRENT.set(Some((start.runtime, start.body)));
    if !start.runtime.reports() {
        member::begin_share(start.team);
    }
    // SAFETY: the data is the body's.
    unsafe { bodies::call(start.data, start.body) };
    if !start.runtime.reports() {
        member::end_share();
    }
}

/// `run` starts the region in a runtime, with a body and its data.
#[inline(always)]
unsafe fn fork<T>(
    entry: Entry,
    body: Body,
    data: Data,
    run: impl FnOnce(&Runtime, Body, Data) -> T,
) -> T {
    // Without a shared runtime, the members must learn which is theirs even if nothing is recorded.
    // To look for it they would need the loader's lock, which this thread may be holding.
    if let Some(runtime) = Runtime::shared().filter(|_| openmp_epoch().is_none()) {
        return run(runtime, body, data);
    }
    let (runtime, outer) = (Runtime::of(body as usize), CURRENT.get());
    let fork = (!runtime.reports()).then(|| Fork::begin(Some(body as usize)));
    let mut start = Start {
        reductions: match entry {
            // SAFETY: the data of such a region begins with a pointer.
            Entry::GOMP_parallel_reductions => unsafe { data.cast::<usize>().read() },
            _ => 0,
        },
        body,
        data,
        runtime,
        team: fork.as_ref().and_then(Fork::team),
    };
    let result = told(runtime, body as usize, || {
        run(runtime, share, (&raw mut start).cast())
    });
    fork.inspect(Fork::join);
    CURRENT.set(outer);
    result
}

/// Runs `call`, having told a runtime that does its own reporting where the construct is.
#[inline(always)]
fn told<T>(runtime: &Runtime, address: usize, call: impl FnOnce() -> T) -> T {
    match runtime.reports() {
        true => on_behalf_of(address, call),
        false => call(),
    }
}

/// Stands in for any entry point that waits. None has more than one argument or result.
unsafe extern "C-unwind" fn wait(argument: usize, entry: Entry, return_address: usize) -> usize {
    let current = CURRENT.get();
    let runtime = current.map_or_else(|| Runtime::of(return_address), |(runtime, _)| runtime);
    let address = match current {
        Some((_, body)) if bodies::is_in_call(return_address) => body as usize,
        _ => return_address - 1,
    };
    let construct = match entry {
        Entry::GOMP_taskwait | Entry::GOMP_taskwait_depend | Entry::GOMP_taskgroup_end => {
            Construct::TaskWait
        }
        _ => Construct::Barrier,
    };
    // SAFETY: see above. A function ignores a register that holds none of its arguments.
    waiting(runtime, construct, address, || unsafe {
        runtime.function::<unsafe extern "C-unwind" fn(usize) -> usize>(entry)(argument)
    })
}

#[inline(always)]
fn waiting<T>(
    runtime: &Runtime,
    construct: Construct,
    address: usize,
    wait: impl FnOnce() -> T,
) -> T {
    if runtime.reports() {
        return on_behalf_of(address, wait);
    }
    member::begin_wait(construct, address);
    let result = wait();
    member::end_wait();
    result
}

/// `create` makes one task or several in a runtime. `waits` is whether it returns only when they
/// have ended.
#[inline(always)]
fn task(body: Body, data: Data, waits: bool, create: impl FnOnce(&Runtime, Body, Data)) {
    let address = body as usize;
    let runtime = (CURRENT.get()).map_or_else(|| Runtime::of(address), |(runtime, _)| runtime);
    if runtime.reports() || !member::is_working() {
        return told(runtime, address, || create(runtime, body, data));
    }
    let create = || create(runtime, tasks::stand_in(body), data);
    match waits {
        true => waiting(runtime, Construct::TaskWait, address, create),
        false => create(),
    }
}

/// Defines entry points that take a body, its data, and `$more`.
macro_rules! hooks {
    ($more:tt $($name:ident)+ => $handle:expr) => {
        $(hooks!(@one $name $more $handle);)+
    };
    (@one $name:ident [($($argument:ident: $type:ty),+) -> $result:ty] $handle:expr) => {
        #[allow(non_snake_case)]
        unsafe extern "C-unwind" fn $name(body: Body, data: Data, $($argument: $type),+) -> $result {
            type Real = unsafe extern "C-unwind" fn(Body, Data, $($type),+) -> $result;
            // SAFETY: see the top of this file.
            let run = |runtime: &Runtime, body, data| unsafe {
                runtime.function::<Real>(Entry::$name)(body, data, $($argument),+)
            };
            #[allow(unused_unsafe, clippy::redundant_closure_call)]
            // SAFETY: as above.
            unsafe { $handle(Entry::$name, body, data, run) }
        }
        global_asm!(door!(stringify!($name), ""), target = sym $name);
    };
}

hooks!([(threads: c_uint, flags: c_uint) -> ()] GOMP_parallel => fork);
hooks!([(threads: c_uint, flags: c_uint) -> c_uint] GOMP_parallel_reductions => fork);
hooks!([(threads: c_uint, count: c_uint, flags: c_uint) -> ()] GOMP_parallel_sections => fork);
hooks!(
    [(threads: c_uint, from: c_long, to: c_long, step: c_long, chunk: c_long, flags: c_uint) -> ()]
    GOMP_parallel_loop_static
    GOMP_parallel_loop_dynamic
    GOMP_parallel_loop_guided
    GOMP_parallel_loop_nonmonotonic_dynamic
    GOMP_parallel_loop_nonmonotonic_guided
    => fork
);
hooks!(
    [(threads: c_uint, from: c_long, to: c_long, step: c_long, flags: c_uint) -> ()]
    GOMP_parallel_loop_runtime
    GOMP_parallel_loop_nonmonotonic_runtime
    GOMP_parallel_loop_maybe_nonmonotonic_runtime
    => fork
);

/// The flag of a `taskloop` that does not wait for its tasks.
const NOGROUP: c_uint = 1 << 11;

// Older compilers pass fewer arguments, and leave the flags that would ask for the rest unset.
hooks!(
    [(copy: Data, size: c_long, align: c_long, may_defer: u8, flags: c_uint, depend: Data,
        priority: c_int, detach: Data) -> ()]
    GOMP_task
    => |_, body, data, run| task(body, data, false, run)
);
hooks!(
    [(copy: Data, size: c_long, align: c_long, flags: c_uint, count: usize, priority: c_int,
        from: c_long, to: c_long, step: c_long) -> ()]
    GOMP_taskloop
    GOMP_taskloop_ull
    => |_, body, data, run| task(body, data, flags & NOGROUP == 0, run)
);

macro_rules! waits {
    ($($name:ident)+) => {$(
        global_asm!(
            door!(
                stringify!($name),
                concat!(second_argument!("{entry}"), "\n", return_address_as_third_argument!())
            ),
            entry = const Entry::$name as u32,
            target = sym wait,
        );
    )+};
}

waits! {
    GOMP_barrier
    GOMP_barrier_cancel
    GOMP_loop_end
    GOMP_loop_end_cancel
    GOMP_sections_end
    GOMP_sections_end_cancel
    GOMP_single_copy_start
    GOMP_single_copy_end
    GOMP_workshare_task_reduction_unregister
    GOMP_taskwait
    GOMP_taskwait_depend
    GOMP_taskgroup_end
}

#[inline(never)]
pub(super) fn keep_linked() {
    std::hint::black_box(wait as *const ());
    // A program that calls nothing else of ours can still ask for a session as it loads.
    scope::internal::keep_linked();
}
