//! Answers a runtime that looks for a tool as it starts.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::transmute;
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use scope::internal;

use super::callbacks::{self, Data};
use super::own_code::find_runtime;

static IS_IN_USE: AtomicBool = AtomicBool::new(false);

/// Whether a runtime has taken us for its tool.
#[inline(always)]
pub(in super::super) fn is_in_use() -> bool {
    IS_IN_USE.load(Relaxed)
}

type Lookup = unsafe extern "C" fn(*const c_char) -> Option<SetCallback>;
type SetCallback = unsafe extern "C" fn(c_int, *const ()) -> c_int;

extern "C" fn initialize(lookup: Lookup, _: c_int, _: Data) -> c_int {
    find_runtime(lookup as usize);
    // SAFETY: the name is that of a function of this type, and each callback fits its number.
    unsafe {
        let Some(set) = lookup(c"ompt_set_callback".as_ptr()) else {
            return 0;
        };
        for (number, callback) in callbacks::by_number() {
            set(number, callback);
        }
    }
    IS_IN_USE.store(true, Relaxed);
    1
}

extern "C" fn finalize(_: Data) {}

/// `ompt_start_tool_result_t`
#[repr(C)]
struct Tool(
    extern "C" fn(Lookup, c_int, Data) -> c_int,
    extern "C" fn(Data),
    usize,
);

type StartTool = unsafe extern "C" fn(c_uint, *const c_char) -> *mut Tool;

/// A runtime takes one tool. Unless we are wanted, the next one is asked as if we were not here.
unsafe extern "C" fn start_tool(version: c_uint, runtime: *const c_char) -> *mut Tool {
    static mut TOOL: Tool = Tool(initialize, finalize, 0);
    if internal::is_openmp_tool_wanted() {
        return &raw mut TOOL;
    }
    // SAFETY: whatever has this name has this type.
    unsafe {
        let next = libc::dlsym(libc::RTLD_NEXT, c"ompt_start_tool".as_ptr());
        libc::dlerror();
        transmute::<*mut c_void, Option<StartTool>>(next)
            .map_or(ptr::null_mut(), |next| next(version, runtime))
    }
}

std::arch::global_asm!(door!("ompt_start_tool", ""), target = sym start_tool);

#[inline(never)]
pub(in super::super) fn keep_linked() {
    std::hint::black_box(start_tool as StartTool);
}
