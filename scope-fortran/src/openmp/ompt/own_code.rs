//! Tells the runtime's own code from the program's.

use std::ops::Range;
use std::sync::OnceLock;

use scope_trace::os::segment_of;

/// The code of the runtime, if that is a library of its own.
static RUNTIME: OnceLock<Range<usize>> = OnceLock::new();

#[inline(always)]
pub(super) fn is_in_runtime(address: usize) -> bool {
    RUNTIME.get().is_some_and(|code| code.contains(&address))
}

/// Fills `RUNTIME` with the segment that holds `function`.
pub(super) fn find_runtime(function: usize) {
    if let Some(code) = segment_of(function).filter(|it| it.is_of_library) {
        RUNTIME.get_or_init(|| code.addresses);
    }
}
