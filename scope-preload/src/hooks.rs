//! The hooks of `-finstrument-functions`. The recorder's own are weak symbols, which a Rust library
//! cannot export, and without these the program would call the C library's empty ones.

use std::arch::naked_asm;

macro_rules! hook {
    ($name:ident, $target:ident) => {
        unsafe extern "C" {
            fn $target();
        }

        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            naked_asm!("mov rdx, rsp", "mov rcx, [rsp]", "jmp {}", sym $target);
            #[cfg(target_arch = "aarch64")]
            naked_asm!("mov x2, sp", "mov x3, x30", "b {}", sym $target);
        }
    };
}

hook!(__cyg_profile_func_enter, scope_function_enter);
hook!(__cyg_profile_func_exit, scope_function_exit);
