//! Tells the runtime's own code from the program's.

use std::ffi::{CStr, c_int, c_void};
use std::ops::Range;
use std::sync::OnceLock;
use std::{ptr, slice};

/// The code of the runtime, if that is a library of its own.
static RUNTIME: OnceLock<Range<usize>> = OnceLock::new();

#[inline(always)]
pub(super) fn is_in_runtime(address: usize) -> bool {
    RUNTIME.get().is_some_and(|code| code.contains(&address))
}

/// Fills `RUNTIME` with the segment that holds `function`.
pub(super) fn find_runtime(function: usize) {
    unsafe extern "C" fn visit(file: *mut libc::dl_phdr_info, _: usize, at: *mut c_void) -> c_int {
        // SAFETY: the loader describes a file that stays mapped during this call.
        let (bias, name, segments) = unsafe {
            let file = &*file;
            let segments = slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
            (file.dlpi_addr, CStr::from_ptr(file.dlpi_name), segments)
        };
        for segment in segments.iter().filter(|it| it.p_type == libc::PT_LOAD) {
            let start = bias.wrapping_add(segment.p_vaddr) as usize;
            let code = start..start + segment.p_memsz as usize;
            // The program's own file has no name.
            if code.contains(&at.addr()) && !name.is_empty() {
                RUNTIME.get_or_init(|| code);
            }
        }
        0
    }
    // SAFETY: `visit` uses its last argument only as a number.
    unsafe { libc::dl_iterate_phdr(Some(visit), ptr::without_provenance_mut(function)) };
}
