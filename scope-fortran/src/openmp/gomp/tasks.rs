//! Gives the body of each task a stand-in that records it.
//!
//! The runtime copies a task's data, and writes into its first words, so nothing of ours can
//! travel with it. Instead there is a row of tiny functions, each of which knows its own number.

use std::ffi::c_void;
use std::mem::transmute;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use scope_trace::openmp::Construct;

use super::super::by_address::ByAddress;
use super::super::member;
use super::bodies::{self, Body};

/// The tasks of any further construct count as whatever they interrupt.
const STAND_INS: usize = 2048;
const BYTES_APART: usize = 16;

/// The body that each stands in for.
static BODIES: [AtomicUsize; STAND_INS] = [const { AtomicUsize::new(0) }; STAND_INS];

/// What to hand to the runtime in place of `body`.
#[inline(always)]
pub(super) fn stand_in(body: Body) -> Body {
    static BY_BODY: ByAddress = ByAddress::new();
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let take = || {
        let number = TAKEN.fetch_add(1, Relaxed);
        let Some(place) = BODIES.get(number) else {
            return Some(body as usize);
        };
        place.store(body as usize, Relaxed);
        let first = (stand_ins as *const () as usize).next_multiple_of(BYTES_APART);
        Some(first + number * BYTES_APART)
    };
    let address = BY_BODY.get(body as usize, take).unwrap_or(body as usize);
    // SAFETY: it is the address of `body`, or of a stand-in, which takes the same argument.
    unsafe { transmute::<usize, Body>(address) }
}

#[unsafe(naked)]
unsafe extern "C" fn stand_ins() {
    std::arch::naked_asm!(
        ".cfi_startproc",
        ".set .Lscope_stand_in, 0",
        ".rept {count}",
        ".balign {apart}",
        second_argument!(".Lscope_stand_in"),
        concat!(crate::jump!(), " {run}"),
        ".set .Lscope_stand_in, .Lscope_stand_in + 1",
        ".endr",
        ".cfi_endproc",
        count = const STAND_INS,
        apart = const BYTES_APART,
        run = sym run,
    );
}

unsafe extern "C-unwind" fn run(data: *mut c_void, number: u32) {
    let address = BODIES[number as usize].load(Relaxed);
    let interrupted = member::region(Construct::Task, address).map(member::begin_task);
    // SAFETY: the body was stored before its stand-in was handed out, and `data` is meant for it.
    unsafe { bodies::call(data, transmute::<usize, Body>(address)) };
    if let Some(interrupted) = interrupted {
        member::end_task(interrupted);
    }
}
