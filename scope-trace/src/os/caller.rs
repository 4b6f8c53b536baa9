//! Finds out whether a signal handler is running, and what it interrupted.
//!
//! No system call says so, but the stack does: the unwinder that exceptions use marks the frame
//! that a signal interrupted.

use std::ffi::{c_int, c_void};
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use super::caller_kind::Caller;
use super::sanitizers;
use super::segment::segment_of;

/// Bounds the cost in a deep recursion. No handler calls this deep.
const MAX_FRAMES: usize = 256;
const GO_ON: c_int = 0;
const STOP: c_int = 4;

type Visit = extern "C" fn(frame: *mut c_void, search: &mut Search) -> c_int;

#[allow(improper_ctypes, reason = "the unwinder only passes the search on")]
unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visit, search: &mut Search) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, was_interrupted: &mut c_int) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
}

struct Search {
    frames: usize,
    found: Caller,
}

/// What called the running code. It takes some microseconds and kilobytes of stack.
pub fn caller() -> Caller {
    // Its first use must not be left to a handler.
    Allocator::get();
    let mut search = Search {
        frames: 0,
        found: Caller::Unknown,
    };
    // SAFETY: `visit` has the type that the unwinder calls, and gets `search` back.
    unsafe { _Unwind_Backtrace(visit, &mut search) };
    match search.found {
        Caller::Program if sanitizers::hide_handlers() => Caller::Unknown,
        found => found,
    }
}

extern "C" fn visit(frame: *mut c_void, search: &mut Search) -> c_int {
    let mut was_interrupted = 0;
    // SAFETY: the unwinder has just lent us this frame.
    let (address, function) = unsafe {
        let address = _Unwind_GetIPInfo(frame, &mut was_interrupted);
        (address, _Unwind_GetRegionStart(frame))
    };
    if was_interrupted != 0 || search.found == Caller::Handler {
        search.found = Caller::Handler;
        let allocator = Allocator::get();
        // Hand-written code can be interrupted where its tables are wrong, and following those
        // would crash. The allocator calls no such code.
        if !allocator.objects.iter().any(|it| it.contains(&address)) {
            return STOP;
        }
        if allocator.has(function) {
            search.found = Caller::HandlerInAllocator;
            return STOP;
        }
    } else if address == 0 {
        // Only a thread's first function has no return address.
        search.found = Caller::Program;
    }
    search.frames += 1;
    if search.frames < MAX_FRAMES {
        GO_ON
    } else {
        STOP
    }
}

/// Where the code of `malloc` is, be it the C library's or a replacement.
struct Allocator {
    entries: [usize; 5],
    /// An entry may jump to a helper, and so leave no frame. If the entries lie together, as in
    /// glibc, the helpers lie among them.
    together: Option<RangeInclusive<usize>>,
    /// The code of its executable or library, and of the C library, which it calls.
    objects: [Range<usize>; 2],
}

impl Allocator {
    fn get() -> &'static Self {
        static ALLOCATOR: OnceLock<Allocator> = OnceLock::new();
        ALLOCATOR.get_or_init(|| {
            let mut entries = [
                libc::malloc as *const (),
                libc::free as _,
                libc::calloc as _,
                libc::realloc as _,
                libc::posix_memalign as _,
            ]
            .map(<*const ()>::addr);
            let code_around = |address| segment_of(address).map_or(0..0, |it| it.addresses);
            let objects = [entries[0], (libc::sbrk as *const ()).addr()].map(code_around);
            entries.sort_unstable();
            let [first, .., last] = entries;
            Self {
                entries,
                together: (last - first < 16 << 10).then_some(first..=last),
                objects,
            }
        })
    }

    fn has(&self, function: usize) -> bool {
        let is_helper = |all: &RangeInclusive<_>| all.contains(&function);
        self.entries.contains(&function) || self.together.as_ref().is_some_and(is_helper)
    }
}
