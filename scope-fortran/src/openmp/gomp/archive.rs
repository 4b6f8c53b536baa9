//! Keeps a program working that links `libgomp.a`, where there is no loader to find the runtime.
//!
//! A linker takes an object file from an archive only for a name that is still undefined, and ours
//! are not. So we ask for one other name from each file, and its definitions then replace our weak
//! ones. That leaves the two barriers, which have a file to themselves. An empty `sections`
//! construct does what they do.

use std::mem::MaybeUninit;

use super::entries::{Entry, NAMES};

// Nothing uses the first five names, so it is no error if they stay undefined.
std::arch::global_asm!(
    ".globl GOMP_cancellation_point, GOMP_loop_end_nowait, GOMP_sections_next",
    ".globl GOMP_single_start, GOMP_taskyield",
    ".weak GOMP_sections_start",
    ".pushsection .data.rel.ro.scope_sections_start, \"aw\", %progbits",
    ".balign 8",
    ".globl scope_sections_start",
    ".hidden scope_sections_start",
    "scope_sections_start: .quad GOMP_sections_start",
    ".popsection",
);

unsafe extern "C" {
    safe static scope_sections_start: Option<unsafe extern "C" fn(u32) -> u32>;
    fn GOMP_sections_end();
    fn GOMP_sections_end_cancel() -> bool;
    fn scope_door_GOMP_sections_end();
}

/// What is left for the hooks to call, if the runtime is linked into the same file as they are.
#[inline(never)]
pub(super) fn functions() -> Option<[usize; NAMES.len()]> {
    let start = scope_sections_start? as *const ();
    let [end, ours] = [GOMP_sections_end, scope_door_GOMP_sections_end].map(|it| it as *const ());
    let mut functions = [0; NAMES.len()];
    functions[Entry::GOMP_barrier as usize] = barrier as *const () as usize;
    functions[Entry::GOMP_barrier_cancel as usize] = barrier_cancel as *const () as usize;
    (std::hint::black_box(end) != ours && file_of(start) == file_of(ours)).then_some(functions)
}

/// Where the file begins that holds `code`. Nothing, in a program without a loader.
fn file_of(code: *const ()) -> Option<usize> {
    let mut info = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: it is filled in if the call succeeds.
    unsafe {
        (libc::dladdr(code.cast(), info.as_mut_ptr()) != 0)
            .then(|| info.assume_init().dli_fbase.addr())
    }
}

extern "C" fn barrier() {
    if let Some(start) = scope_sections_start {
        // SAFETY: a worksharing construct may stand wherever a barrier may.
        unsafe {
            start(0);
            GOMP_sections_end();
        }
    }
}

extern "C" fn barrier_cancel() -> bool {
    // SAFETY: as in `barrier`.
    scope_sections_start.is_some_and(|start| unsafe {
        start(0);
        GOMP_sections_end_cancel()
    })
}
