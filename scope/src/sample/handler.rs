//! The signal handler, and what the monitor publishes for it.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize};
use std::{mem, ptr};

use libc::{c_int, siginfo_t, ucontext_t};
use scope_core::clock::now_ns;
use scope_trace::os::run_on_stack;

use super::slot::Slot;
use super::system::{Bell, this_thread};
use super::unwind::{Outcome, Registers, Rules, Table, has_just_unblocked, walk};

/// The `si_code` of a signal from a perf event.
const POLL_IN: c_int = 1;

/// Rings when the monitor should not wait for its next round.
pub(super) static BELL: Bell = Bell::new();
static VIEW: AtomicPtr<View> = AtomicPtr::new(ptr::null_mut());
/// How many handlers may be looking at a view.
static READERS: AtomicUsize = AtomicUsize::new(0);
/// The last stretch of addresses that was in no table. Generated code need ring only once.
static UNKNOWN: AtomicU64 = AtomicU64::new(0);

/// All that handlers know. It is replaced and never changed.
#[derive(Debug)]
pub(super) struct View {
    /// In order of address.
    pub(super) tables: Arc<[Table]>,
    /// In order of thread id.
    pub(super) slots: Vec<Arc<Slot>>,
}

/// Publishes views, and frees each once no handler can still be using it.
#[derive(Debug, Default)]
pub(super) struct Publisher {
    current: Option<Arc<View>>,
    retired: Vec<Arc<View>>,
}

impl Publisher {
    pub(super) fn publish(&mut self, view: View) {
        let view = Arc::new(view);
        VIEW.store(Arc::as_ptr(&view).cast_mut(), SeqCst);
        self.retired.extend(self.current.replace(view));
    }

    /// A handler that starts after this has seen no readers finds the current view.
    pub(super) fn tidy(&mut self) {
        if READERS.load(SeqCst) == 0 {
            self.retired.clear();
        }
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        if let Some(view) = self.current.take() {
            // The sampler of a later session may have published its own by now.
            let own = Arc::as_ptr(&view).cast_mut();
            let _ = VIEW.compare_exchange(own, ptr::null_mut(), SeqCst, SeqCst);
            self.retired.push(view);
        }
        self.tidy();
        mem::forget(mem::take(&mut self.retired));
    }
}

type Handler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// Installs the handler for `signal`, unless the program has one. Returns whether it is ours.
pub(super) fn claim(signal: c_int) -> bool {
    match disposition(signal) {
        libc::SIG_DFL | libc::SIG_IGN => set_disposition(signal, handle as Handler as usize),
        other => return other == handle as Handler as usize,
    }
    true
}

/// Leaves `signal` as it is by default. That also discards any that are pending.
pub(super) fn release(signal: c_int) {
    if disposition(signal) == handle as Handler as usize {
        set_disposition(signal, libc::SIG_DFL);
    }
}

fn disposition(signal: c_int) -> libc::sighandler_t {
    // SAFETY: a `sigaction` is plain data, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction
    }
}

fn set_disposition(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: the action is valid, and its handler has the type that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
        // No handler of the program's may run on our stack.
        libc::sigfillset(&raw mut action.sa_mask);
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}

/// It runs on the program's stack, which may be nearly used up, so it leaves that at once.
extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`, and `errno` is this thread's own.
    let (code, errno) = unsafe { ((*info).si_code, *libc::__errno_location()) };
    if code != POLL_IN && code != libc::SI_TIMER {
        return;
    }
    READERS.fetch_add(1, SeqCst);
    // SAFETY: a view is not freed while there are readers.
    if let Some(view) = unsafe { VIEW.load(SeqCst).as_ref() }
        && let Ok(index) = view
            .slots
            .binary_search_by_key(&this_thread(), |slot| slot.tid)
    {
        let slot = &*view.slots[index];
        slot.is_in_handler.store(true, Relaxed);
        let missed = match code {
            // SAFETY: `info` is a timer's, as its code says.
            libc::SI_TIMER => unsafe { (*info).si_overrun() },
            _ => 0,
        };
        // SAFETY: the context is the kernel's. Only this thread uses the slot's stack and rules,
        // and it takes no other signal meanwhile.
        unsafe {
            let (context, rules) = (&*context.cast::<ucontext_t>(), &mut *slot.rules());
            run_on_stack(slot.stack_top(), &mut || {
                sample(signal, context, slot, &view.tables, rules, missed)
            });
        }
        slot.is_in_handler.store(false, Relaxed);
    }
    READERS.fetch_sub(1, SeqCst);
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
}

/// A timer that is faster than the kernel's tick has `missed` some periods. Each gets a sample too.
fn sample(
    signal: c_int,
    context: &ucontext_t,
    slot: &Slot,
    tables: &[Table],
    rules: &mut Rules,
    missed: c_int,
) {
    // A signal that had to wait comes where the thread unblocks it, which is not where it ran.
    // SAFETY: the set is the kernel's.
    if unsafe { libc::sigismember(&raw const context.uc_sigmask, signal) } == 1 {
        // It has cut a call such as `ppoll` short, and must never do so again.
        slot.refuses_signal.store(true, Relaxed);
        return BELL.ring();
    }
    if has_just_unblocked(&context.uc_mcontext) {
        return;
    }
    let (time, mut outcome) = (now_ns(), Outcome::Cut);
    for _ in 0..=missed.clamp(0, 64) {
        slot.put(time, |keep| {
            outcome = walk(Registers::of(&context.uc_mcontext), tables, rules, keep);
            outcome == Outcome::Whole
        });
    }
    let is_news = |address: u64| UNKNOWN.swap(address >> 24, Relaxed) != address >> 24;
    if slot.is_filling_up() || matches!(outcome, Outcome::Unknown(address) if is_news(address)) {
        BELL.ring();
    }
}
