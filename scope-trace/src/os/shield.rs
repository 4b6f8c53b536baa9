//! Runs our code so that the program cannot tell, and cannot interrupt it.

use std::cell::Cell;

use super::caller::caller;
use super::caller_kind::Caller;
use super::signals::BlockedSignals;
use super::{sanitizers, stack};

const KNOWN_BITS: u32 = 5;

thread_local! {
    /// While shielded, a hash of the program's stack pointer and signal mask. Otherwise 0.
    static PLACE: Cell<u64> = const { Cell::new(0) };
    /// Places that were found to be in no signal handler. Finding that takes microseconds.
    static KNOWN: [Cell<u64>; 1 << KNOWN_BITS] = const { [const { Cell::new(0) }; 1 << KNOWN_BITS] };
}

/// Runs `work` apart from the program.
///
/// | The program's | Meanwhile |
/// |---|---|
/// | signals | wait, so no handler finds our work half done, or leaves it by `exit` or `longjmp` |
/// | cancellation | waits, although `work` opens and writes files |
/// | floating-point traps, flags and rounding | are set aside, and put back |
/// | `errno` | is put back |
/// | stack | is not used: it may be 16 KiB, or a signal handler's |
/// | sanitizers | look away: they cannot see our locks, and would report races and leaks |
///
/// The outermost call costs two system calls. It may be made in a signal handler.
#[inline]
pub fn shielded<T>(work: impl FnOnce() -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

#[inline(never)]
fn run(work: &mut dyn FnMut()) {
    if is_shielded() {
        return work();
    }
    // These are undone in reverse, so the signals that have waited find everything as it was.
    let _errno = KeepErrno::here();
    let signals = BlockedSignals::here();
    let _marked = Marked::at((&raw const signals).addr(), signals.previous());
    #[cfg(all(unix, not(target_os = "android")))]
    let _thread = posix::ThreadState::set_aside();
    let _unwatched = sanitizers::Unwatched::here();
    stack::run_on_our_own(work);
}

/// Whether this thread is in [`shielded`].
#[inline]
pub fn is_shielded() -> bool {
    PLACE.get() != 0
}

/// Whether the shielded code runs in a signal handler that interrupted `malloc` or one of its
/// family. To allocate or free anything would then deadlock, or corrupt the heap.
pub fn interrupted_allocator() -> bool {
    let place = PLACE.get();
    let index = (place >> (u64::BITS - KNOWN_BITS)) as usize;
    if place == 0 || KNOWN.with(|known| known[index].get()) == place {
        return false;
    }
    let caller = caller();
    if matches!(caller, Caller::Program | Caller::Unknown) {
        KNOWN.with(|known| known[index].set(place));
    }
    caller == Caller::HandlerInAllocator
}

struct Marked;

impl Marked {
    fn at(stack: usize, mask: u32) -> Self {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let key = stack as u64 ^ u64::from(mask) << 32;
        PLACE.set(key.wrapping_mul(GOLDEN_RATIO) | 1);
        Self
    }
}

impl Drop for Marked {
    fn drop(&mut self) {
        PLACE.set(0);
    }
}

/// Puts `errno` back when dropped: a profiled function's caller may be about to read it.
#[derive(Debug)]
pub struct KeepErrno(#[cfg(not(target_family = "wasm"))] errno::Errno);

impl KeepErrno {
    /// Remembers `errno` as it is now.
    #[inline]
    pub fn here() -> Self {
        Self(
            #[cfg(not(target_family = "wasm"))]
            errno::errno(),
        )
    }
}

impl Drop for KeepErrno {
    #[inline]
    fn drop(&mut self) {
        #[cfg(not(target_family = "wasm"))]
        errno::set_errno(self.0);
    }
}

#[cfg(all(unix, not(target_os = "android")))]
mod posix {
    use std::ffi::c_int;

    /// Has room for the `fenv_t` of any system.
    type FloatEnvironment = [u64; 8];
    const TO_NEAREST: c_int = 0;
    const CANCEL_DISABLE: c_int = if cfg!(target_vendor = "apple") { 0 } else { 1 };

    unsafe extern "C" {
        fn feholdexcept(previous: *mut FloatEnvironment) -> c_int;
        fn fesetround(mode: c_int) -> c_int;
        fn fesetenv(environment: *const FloatEnvironment) -> c_int;
        fn pthread_setcancelstate(state: c_int, previous: *mut c_int) -> c_int;
    }

    /// The program's floating-point environment and cancellation state.
    pub(super) struct ThreadState(FloatEnvironment, c_int);

    impl ThreadState {
        pub(super) fn set_aside() -> Self {
            let mut state = Self([0; 8], 0);
            // SAFETY: both places are valid. The new environment is the one that Rust assumes.
            unsafe {
                feholdexcept(&raw mut state.0);
                fesetround(TO_NEAREST);
                pthread_setcancelstate(CANCEL_DISABLE, &raw mut state.1);
            }
            state
        }
    }

    impl Drop for ThreadState {
        fn drop(&mut self) {
            // SAFETY: both values came from the calls above, on this thread.
            unsafe {
                fesetenv(&raw const self.0);
                pthread_setcancelstate(self.1, &raw mut self.1);
            }
        }
    }
}
