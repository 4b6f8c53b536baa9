//! Stacks of our own, which threads borrow. On other systems, work stays on the caller's.

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
pub(super) fn run_on_our_own(work: &mut dyn FnMut()) {
    work();
}

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub use switched::{run_on_our_own, run_on_stack};

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod switched {
    use std::ffi::c_void;
    use std::panic::{self, AssertUnwindSafe};
    use std::ptr::null_mut;
    use std::sync::atomic::AtomicPtr;
    use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

    /// Only the pages that are touched take memory.
    const BYTES: usize = 1 << 20;
    /// The lowest part, which faults. It is a whole page on any system.
    const GUARD: usize = 64 << 10;

    /// The stacks that no thread is using.
    static IDLE: [AtomicPtr<c_void>; 64] = [const { AtomicPtr::new(null_mut()) }; 64];

    /// With no memory for a stack, the caller's has to do.
    pub fn run_on_our_own(work: &mut dyn FnMut()) {
        let Some(stack) = borrow() else { return work() };
        let mut outcome = Ok(());
        let mut caught = || outcome = panic::catch_unwind(AssertUnwindSafe(&mut *work));
        // SAFETY: the stack is ours alone, its top is aligned, and nothing unwinds out of it.
        unsafe { run_on_stack(stack.byte_add(BYTES), &mut caught) };
        give_back(stack);
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
    }

    /// Runs `work` with the stack pointer at `top`. It touches no thread-local, and so is safe in
    /// any signal handler. A panic in `work` aborts.
    ///
    /// # Safety
    ///
    /// `top` is a multiple of 16, at the end of enough memory that nothing else uses.
    #[inline]
    pub unsafe fn run_on_stack(top: *mut c_void, mut work: &mut dyn FnMut()) {
        extern "C" fn call(work: &mut &mut dyn FnMut()) {
            work();
        }
        // SAFETY: by the caller's word.
        unsafe { switch(&mut work, call, top) };
    }

    fn borrow() -> Option<*mut c_void> {
        let filled = IDLE.iter().filter(|slot| !slot.load(Relaxed).is_null());
        let mut taken = filled.map(|slot| slot.swap(null_mut(), Acquire));
        taken.find(|stack| !stack.is_null()).or_else(|| {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_STACK;
            // SAFETY: this maps new memory, and protects a part of that.
            unsafe {
                let stack = libc::mmap(null_mut(), BYTES, access, flags, -1, 0);
                (stack != libc::MAP_FAILED).then(|| {
                    libc::mprotect(stack, GUARD, libc::PROT_NONE);
                    stack
                })
            }
        })
    }

    fn give_back(stack: *mut c_void) {
        let put = |slot: &AtomicPtr<_>| slot.compare_exchange(null_mut(), stack, Release, Relaxed);
        if !IDLE.iter().any(|slot| put(slot).is_ok()) {
            // SAFETY: `borrow` mapped it, and no one runs on it.
            unsafe { libc::munmap(stack, BYTES) };
        }
    }

    /// Calls `function(argument)` with the stack pointer at `top`. The directives let debuggers,
    /// and our own search for a signal handler, unwind back to the program's stack.
    #[unsafe(naked)]
    unsafe extern "C" fn switch(
        argument: &mut &mut dyn FnMut(),
        function: extern "C" fn(&mut &mut dyn FnMut()),
        top: *mut c_void,
    ) {
        #[cfg(target_arch = "x86_64")]
        std::arch::naked_asm!(
            ".cfi_startproc",
            "push rbp",
            ".cfi_def_cfa_offset 16",
            ".cfi_offset rbp, -16",
            "mov rbp, rsp",
            ".cfi_def_cfa_register rbp",
            "mov rsp, rdx",
            "call rsi",
            "leave",
            ".cfi_def_cfa rsp, 8",
            "ret",
            ".cfi_endproc",
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::naked_asm!(
            ".cfi_startproc",
            "stp x29, x30, [sp, #-16]!",
            "mov x29, sp",
            ".cfi_def_cfa x29, 16",
            ".cfi_offset x29, -16",
            ".cfi_offset x30, -8",
            "mov sp, x2",
            "blr x1",
            "mov sp, x29",
            "ldp x29, x30, [sp], #16",
            ".cfi_def_cfa sp, 0",
            ".cfi_restore x29",
            ".cfi_restore x30",
            "ret",
            ".cfi_endproc",
        );
    }
}
