//! The entry points that we stand in for.

use std::ffi::CStr;

/// Hands the names to the macro `$then`.
#[doc(hidden)]
#[macro_export]
macro_rules! with_gomp_entries {
    ($then:path) => {
        $then! {
            GOMP_parallel
            GOMP_parallel_reductions
            GOMP_parallel_sections
            GOMP_parallel_loop_static
            GOMP_parallel_loop_dynamic
            GOMP_parallel_loop_guided
            GOMP_parallel_loop_nonmonotonic_dynamic
            GOMP_parallel_loop_nonmonotonic_guided
            GOMP_parallel_loop_runtime
            GOMP_parallel_loop_nonmonotonic_runtime
            GOMP_parallel_loop_maybe_nonmonotonic_runtime
            GOMP_barrier
            GOMP_barrier_cancel
            GOMP_loop_end
            GOMP_loop_end_cancel
            GOMP_sections_end
            GOMP_sections_end_cancel
            GOMP_single_copy_start
            GOMP_single_copy_end
            GOMP_workshare_task_reduction_unregister
            GOMP_task
            GOMP_taskloop
            GOMP_taskloop_ull
            GOMP_taskwait
            GOMP_taskwait_depend
            GOMP_taskgroup_end
        }
    };
}

/// Defines these and `ompt_start_tool` again, in a `cdylib`. That exports only what Rust defines.
#[doc(hidden)]
#[macro_export]
macro_rules! export_openmp {
    () => {
        $crate::with_gomp_entries!($crate::export_openmp);
        $crate::export_openmp!(ompt_start_tool);
    };
    ($($name:ident)+) => {$(
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(concat!($crate::jump!(), " scope_door_", stringify!($name)));
        }
    )+};
}

macro_rules! define {
    ($($name:ident)+) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(u32)]
        pub(super) enum Entry {
            $($name),+
        }

        /// In the order of [`Entry`].
        pub(super) const NAMES: &[&CStr] = &[$(c_string(concat!(stringify!($name), "\0"))),+];
    };
}
with_gomp_entries!(define);

const fn c_string(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("it ends in its only NUL"),
    }
}
