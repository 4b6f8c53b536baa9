//! How a hook in assembly finds its thread's stack.
//!
//! The usual way to a thread-local of a shared library may call `malloc`, which overwrites the
//! vector registers that hold the program's arguments. These two ways never do.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicIsize, AtomicU32};

/// The stack's distance from the thread pointer, if that is the same on every thread. Otherwise 0.
pub(super) static DISTANCE: AtomicIsize = AtomicIsize::new(0);
/// Failing that, the key for `pthread_getspecific`, plus one. It is 0 until there is one.
pub(super) static KEY: AtomicU32 = AtomicU32::new(0);

/// Makes `stack`, a thread-local, this thread's, and has `farewell` run when the thread ends.
/// Threads take turns at this.
pub(super) fn publish(stack: *const c_void, farewell: unsafe extern "C" fn(*mut c_void)) -> bool {
    if KEY.load(Acquire) == 0 {
        let mut key = 0;
        // SAFETY: `key` is a valid place to write to.
        if unsafe { libc::pthread_key_create(&raw mut key, Some(farewell)) } != 0 {
            return false;
        }
        KEY.store(key + 1, Release);
        if let Some(thread_pointer) = fixed_thread_pointer() {
            DISTANCE.store(stack.addr().wrapping_sub(thread_pointer) as isize, Release);
        }
    }
    // SAFETY: the key exists, and is never deleted.
    unsafe { libc::pthread_setspecific(KEY.load(Acquire) - 1, stack) == 0 }
}

/// The thread pointer, if our thread-locals lie at a fixed distance from it. They do in a program
/// and in the libraries that it starts with, and need not in one that it opens later.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
#[allow(named_asm_labels, reason = "there is one copy of this function")]
fn fixed_thread_pointer() -> Option<usize> {
    let (descriptor, distance, thread_pointer): (usize, usize, usize);
    // SAFETY: this is the ABI's sequence for a TLS descriptor, and the thread pointer's own word.
    unsafe {
        std::arch::asm!(
            ".pushsection .tbss, \"awT\", @nobits",
            "scope_tls_probe: .zero 1",
            ".popsection",
            "leaq scope_tls_probe@tlsdesc(%rip), %rax",
            "movq %rax, %r12",
            "call *scope_tls_probe@tlscall(%rax)",
            "movq %fs:0, %r13",
            out("rax") distance,
            out("r12") descriptor,
            out("r13") thread_pointer,
            clobber_abi("C"),
            options(att_syntax),
        );
    }
    // In a program, the linker has put the distance in place of the descriptor. In a library, the
    // loader has put a fixed distance into the descriptor's second word.
    // SAFETY: where the linker has not done so, there is a descriptor.
    let is_fixed =
        descriptor == distance || unsafe { *(descriptor as *const usize).add(1) } == distance;
    is_fixed.then_some(thread_pointer)
}

#[cfg(not(target_arch = "x86_64"))]
fn fixed_thread_pointer() -> Option<usize> {
    None
}
