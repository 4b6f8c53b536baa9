//! Calls the function that holds the body of a parallel region or a task.

use std::ffi::c_void;

pub(super) type Body = unsafe extern "C-unwind" fn(*mut c_void);

/// Calls `body` with `data`.
#[unsafe(naked)]
pub(super) unsafe extern "C-unwind" fn call(data: *mut c_void, body: Body) {
    std::arch::naked_asm!(".cfi_startproc", call_second_argument!(), ".cfi_endproc");
}

/// A body that ends with a wait may jump to it. The wait then returns into [`call`], and not to a
/// line of the program.
#[inline(always)]
pub(super) fn is_in_call(return_address: usize) -> bool {
    const LONGEST_WAY_IN: usize = 12;
    (1..=LONGEST_WAY_IN).contains(&return_address.wrapping_sub(call as *const () as usize))
}
