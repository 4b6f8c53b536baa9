//! Tells ThreadSanitizer and LeakSanitizer, if the program has them, which code is ours.
//!
//! Our code is not instrumented. They see its `malloc` and `memcpy`, and not the atomics that
//! order those between threads, nor that memory is kept on purpose.

use std::ffi::{c_char, c_int};

type Annotation = Option<unsafe extern "C" fn(file: *const c_char, line: c_int)>;
type Switch = Option<unsafe extern "C" fn()>;

/// The functions that make them look away, or back.
#[repr(C)]
struct Hooks {
    reads: Annotation,
    writes: Annotation,
    leaks: Switch,
}

#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
fn hooks() -> &'static [Hooks; 2] {
    /// Stable Rust has no weak references. The linker leaves 0 for one that nothing defines.
    macro_rules! return_table {
        ($($address_into_result:literal),*) => {
            std::arch::naked_asm!(
                $($address_into_result,)*
                "ret",
                ".pushsection .data.rel.ro.scope_sanitizers, \"aw\"",
                ".balign 8",
                "2:",
                ".weak AnnotateIgnoreReadsBegin, AnnotateIgnoreWritesBegin, __lsan_disable",
                ".quad AnnotateIgnoreReadsBegin, AnnotateIgnoreWritesBegin, __lsan_disable",
                ".weak AnnotateIgnoreReadsEnd, AnnotateIgnoreWritesEnd, __lsan_enable",
                ".quad AnnotateIgnoreReadsEnd, AnnotateIgnoreWritesEnd, __lsan_enable",
                ".popsection",
            )
        };
    }
    #[unsafe(naked)]
    extern "C" fn table() -> &'static [Hooks; 2] {
        #[cfg(target_arch = "x86_64")]
        return_table!("lea rax, [rip + 2f]");
        #[cfg(target_arch = "aarch64")]
        return_table!("adrp x0, 2f", "add x0, x0, :lo12:2f");
    }
    table()
}

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
fn hooks() -> &'static [Hooks; 2] {
    const NONE: Hooks = Hooks {
        reads: None,
        writes: None,
        leaks: None,
    };
    &[NONE; 2]
}

impl Hooks {
    fn call(&self) {
        for annotate in [self.reads, self.writes].into_iter().flatten() {
            // SAFETY: the sanitizer declares it so. The place is only for its messages.
            unsafe { annotate(c"scope".as_ptr(), 0) };
        }
        if let Some(switch) = self.leaks {
            // SAFETY: the sanitizer declares it so.
            unsafe { switch() };
        }
    }
}

/// ThreadSanitizer holds signals back, and later calls their handlers like any other function.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub(super) fn hide_handlers() -> bool {
    hooks()[0].reads.is_some()
}

/// While it lives, they ignore this thread.
pub(super) struct Unwatched;

impl Unwatched {
    pub(super) fn here() -> Self {
        hooks()[0].call();
        Self
    }
}

impl Drop for Unwatched {
    fn drop(&mut self) {
        hooks()[1].call();
    }
}
