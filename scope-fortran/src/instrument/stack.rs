//! A thread's calls of instrumented procedures that were recorded, and have not ended.
//!
//! A signal handler may be instrumented too. Its hooks are kept out while the stack is changed. At
//! any other moment they leave it as they found it, though perhaps in other memory.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use scope::internal::{self, code, raw};

use super::reach;
use super::sites::{self, Procedure};

/// A procedure is judged after this many calls on one thread, and after each as many more.
pub(super) const CALLS_PER_CHECK: u32 = 100_000;
/// It is throttled if its calls have been shorter than this on average. Timing adds about 3% here.
const SHORTEST_NS: u64 = 1_000;
/// The same where counters are read, which takes system calls.
const SHORTEST_COUNTED_NS: u64 = 30_000;

thread_local! {
    static STACK: Stack = const {
        Stack {
            top: Cell::new(NO_CALLS),
            last: Cell::new(NO_CALLS),
            bottom: Cell::new(NO_CALLS),
            epoch: Cell::new(0),
            recorder: Cell::new(ptr::null()),
            tallies: Cell::new(ptr::null_mut()),
            tally_count: Cell::new(0),
        }
    };
}

/// Lends out this thread's stack. Unlike `LocalKey::with`, this is always inlined, which keeps a
/// hook's [`Call`] in registers.
#[inline(always)]
pub(super) fn with<T>(work: impl FnOnce(&Stack) -> T) -> T {
    // SAFETY: it has no destructor, and so lasts as long as this thread.
    work(unsafe { &*STACK.with(ptr::from_ref) })
}

static BOTTOM: Call = Call::at(usize::MAX);
/// It is only read: `last` says that there is no room.
const NO_CALLS: *mut Call = (&raw const BOTTOM).cast_mut();

/// `bottom..=last` and `tallies` are arrays from `malloc`, or else `NO_CALLS` and null. The calls
/// are in `bottom..=top`, of which the first is none, but encloses all. Its `caller` is
/// the array before this one, which is freed with it.
#[repr(C)]
pub(super) struct Stack {
    pub(super) top: Cell<*mut Call>,
    pub(super) last: Cell<*mut Call>,
    bottom: Cell<*mut Call>,
    /// The session of all the calls and tallies.
    pub(super) epoch: Cell<u64>,
    /// This thread's [`raw::local`].
    pub(super) recorder: Cell<*const ()>,
    pub(super) tallies: Cell<*mut Tally>,
    pub(super) tally_count: Cell<usize>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Call {
    /// The stack pointer in its hook, which is above that of any call inside it. It is 0 for a
    /// call on a signal handler's own stack, which sends the hooks in assembly to those in Rust.
    pub(super) limit: usize,
    pub(super) procedure: Procedure,
    /// Its first tick, less its procedure's tally then. So recursion counts once.
    pub(super) origin: u64,
    /// The rest is for `-finstrument-functions`. With other hooks this is 0, and the rest stale.
    pub(super) function: usize,
    /// Where the function that was really called returns to. Those inlined in it have the same.
    pub(super) caller: usize,
    /// Where its hook returns to.
    pub(super) hook: usize,
    /// How many recursive calls are open directly inside it that were not recorded.
    pub(super) unrecorded: usize,
    /// What `limit` would be, if it is 0.
    signal_limit: usize,
}

/// What a procedure has taken on one thread.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Tally {
    pub(super) ticks: u64,
    /// Since the last check.
    pub(super) calls: u32,
    checks: u32,
}

impl Call {
    #[inline(always)]
    pub(super) const fn at(limit: usize) -> Self {
        Self {
            limit,
            procedure: Procedure(0),
            origin: 0,
            function: 0,
            caller: 0,
            hook: 0,
            unrecorded: 0,
            signal_limit: 0,
        }
    }
}

impl Stack {
    /// The innermost call.
    #[inline(always)]
    pub(super) fn top(&self) -> Call {
        // SAFETY: `top` always points at a call. An array that is outgrown meanwhile stays valid.
        unsafe { *self.top.get() }
    }

    /// Whether the calls here are those of the session of `epoch`.
    #[inline(always)]
    pub(super) fn is_of(&self, epoch: u64) -> bool {
        self.epoch.get() == epoch
    }

    /// Sets [`Call::unrecorded`] of the innermost call, which has a `function`.
    #[inline(always)]
    pub(super) fn set_unrecorded(&self, count: usize) {
        // SAFETY: the bottom has no function, so this is a call in our own array.
        unsafe { (*self.top.get()).unrecorded = count };
    }

    /// Records the beginning of `call`. Returns false if it was dropped.
    #[inline(always)]
    pub(super) fn begin(&self, epoch: u64, mut call: Call) -> bool {
        let index = call.procedure.index();
        let has_room = self.top.get() < self.last.get() && index < self.tally_count.get();
        if !(has_room && self.is_of(epoch) || self.make_room(epoch, index)) {
            return false;
        }
        let Some(tick) = raw::enter(epoch, call.procedure.region()) else {
            return false;
        };
        raw::exclusively(|| {
            // SAFETY: there is room for one more call, and for this tally.
            unsafe {
                call.origin = tick.wrapping_sub((*self.tallies.get().add(index)).ticks);
                self.top.get().add(1).write(call);
                self.top.set(self.top.get().add(1));
            }
        });
        true
    }

    /// Records the end of the innermost call, of which there is one.
    #[inline(always)]
    pub(super) fn end(&self) {
        let Call {
            procedure, origin, ..
        } = self.top();
        let tick = raw::exit(self.epoch.get(), procedure.region());
        let is_due = raw::exclusively(|| {
            self.top.set(self.top.get().wrapping_sub(1));
            // SAFETY: `begin` made sure of this tally, and the array never shrinks.
            let tally = unsafe { &mut *self.tallies.get().add(procedure.index()) };
            tally.ticks = tick.wrapping_sub(origin);
            tally.calls += 1;
            tally.calls > CALLS_PER_CHECK
        });
        if is_due {
            self.judge(procedure);
        }
    }

    #[cold]
    fn judge(&self, procedure: Procedure) {
        let is_tiny = internal::unrecorded(|| {
            // SAFETY: as in `end`.
            let tally = unsafe { &mut *self.tallies.get().add(procedure.index()) };
            (tally.calls, tally.checks) = (0, tally.checks.saturating_add(1));
            let calls = u64::from(tally.checks) * u64::from(CALLS_PER_CHECK);
            let shortest_ns = match raw::is_counting() {
                true => SHORTEST_COUNTED_NS,
                false => SHORTEST_NS,
            };
            raw::nanoseconds(tally.ticks) / shortest_ns < calls
        });
        if is_tiny {
            sites::throttle(procedure, self.epoch.get());
        }
    }

    /// Ends the calls that an exception or `longjmp` has left: those that `is_left` says so of, and
    /// those on a signal handler's own stack if the thread is no longer there.
    ///
    /// Returns whether it is there. That stack may lie anywhere, so it says nothing of the other.
    #[cold]
    pub(super) fn unwind(&self, is_left: impl Fn(&Call) -> bool) -> bool {
        let is_on_signal_stack = is_on_signal_stack();
        while self.top.get() != self.bottom.get() {
            let call = self.top();
            let has_ended = match (call.limit, is_on_signal_stack) {
                (0, true) => is_left(&Call {
                    limit: call.signal_limit,
                    ..call
                }),
                (0, false) => true,
                (_, true) => false,
                (_, false) => is_left(&call),
            };
            if !has_ended {
                break;
            }
            self.end();
        }
        is_on_signal_stack
    }

    /// As [`begin`](Self::begin), for a call that may come after a jump or in a signal handler.
    #[inline(always)]
    pub(super) fn begin_after(
        &self,
        epoch: u64,
        mut call: Call,
        is_left: impl Fn(&Call) -> bool,
    ) -> bool {
        let top = self.top();
        if self.is_of(epoch) && (top.limit == 0 || is_left(&top)) && self.unwind(is_left) {
            (call.limit, call.signal_limit) = (0, call.limit);
        }
        self.begin(epoch, call)
    }

    /// Makes the stack that of the session of `epoch`, with room for a call and tally `index`.
    #[cold]
    fn make_room(&self, epoch: u64, index: usize) -> bool {
        let has_room = internal::with_registry(|_| {
            if !self.is_of(epoch) {
                self.free();
                self.recorder.set(raw::local());
                code::before_finish(end_all);
                reach::publish(ptr::from_ref(self).cast(), farewell).then_some(())?;
                self.epoch.set(epoch);
            }
            self.grow_calls().and(self.grow_tallies(index))
        });
        let has_room = has_room.flatten().is_some();
        if !has_room {
            internal::count_dropped();
        }
        has_room
    }

    fn grow_calls(&self) -> Option<()> {
        if self.top.get() < self.last.get() {
            return Some(());
        }
        let old = self.bottom.get();
        let depth = (self.top.get().addr() - old.addr()) / size_of::<Call>();
        let length = (2 * depth).max(64);
        // SAFETY: the old array has `depth + 1` calls, and the new one has room for more.
        unsafe {
            let new = ptr::NonNull::new(libc::calloc(length, size_of::<Call>()))?;
            let new = new.cast::<Call>().as_ptr();
            new.copy_from_nonoverlapping(old, depth + 1);
            // A hook that a signal has interrupted may still be reading the old one.
            (*new).caller = old.expose_provenance();
            self.bottom.set(new);
            self.top.set(new.add(depth));
            self.last.set(new.add(length - 1));
        }
        Some(())
    }

    fn grow_tallies(&self, index: usize) -> Option<()> {
        let (known, length) = (
            self.tally_count.get(),
            (index + 1).next_power_of_two().max(64),
        );
        if known < length {
            // SAFETY: the old array is null or from `malloc`, and zeros are an empty tally.
            unsafe {
                let new = libc::realloc(self.tallies.get().cast(), length * size_of::<Tally>());
                let new = ptr::NonNull::new(new)?.cast::<Tally>().as_ptr();
                new.add(known).write_bytes(0, length - known);
                self.tallies.set(new);
            }
            self.tally_count.set(length);
        }
        Some(())
    }

    /// The caller is running unrecorded.
    fn free(&self) {
        let mut bottom = self.bottom.replace(NO_CALLS);
        self.top.set(NO_CALLS);
        self.last.set(NO_CALLS);
        self.tally_count.set(0);
        self.epoch.set(0);
        // SAFETY: these are null or from `malloc`, and nothing points at them any more.
        unsafe {
            libc::free(self.tallies.replace(ptr::null_mut()).cast());
            while bottom != NO_CALLS {
                let older = ptr::with_exposed_provenance_mut((*bottom).caller);
                libc::free(std::mem::replace(&mut bottom, older).cast());
            }
        }
    }

    /// Forgets the calls of a session that is over.
    pub(super) fn forget_calls(&self) {
        self.top.set(self.bottom.get());
    }
}

/// Ends all of this thread's calls, as it ends or finishes the session.
fn end_all() {
    STACK.with(|stack| {
        if stack.is_of(internal::epoch()) && !internal::is_inside() {
            while stack.top.get() != stack.bottom.get() {
                stack.end();
            }
        }
    });
}

extern "C" fn farewell(_: *mut c_void) {
    end_all();
    internal::unrecorded(|| STACK.with(Stack::free));
}

fn is_on_signal_stack() -> bool {
    // SAFETY: zeros are a `stack_t`, and the call only fills it in.
    unsafe {
        let mut stack: libc::stack_t = std::mem::zeroed();
        libc::sigaltstack(ptr::null(), &raw mut stack);
        stack.ss_flags & libc::SS_ONSTACK != 0
    }
}
