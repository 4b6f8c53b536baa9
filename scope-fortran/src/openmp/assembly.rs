//! The few instructions that Rust has no words for, for each processor.

/// Defines the function `$name`, which runs `$prepare` and goes on to the operand `target`.
///
/// The name is weak, so that it gives way to a runtime that is linked statically, or to a
/// program's own definition. `scope_door_$name` is always ours.
macro_rules! door {
    ($name:expr, $prepare:expr) => {
        concat!(
            concat!(
                ".pushsection .text.scope_door_",
                $name,
                ", \"ax\", %progbits\n"
            ),
            ".balign 16\n",
            concat!(".weak ", $name, "\n"),
            concat!(".type ", $name, ", %function\n"),
            concat!(".globl scope_door_", $name, "\n"),
            concat!(".hidden scope_door_", $name, "\n"),
            concat!($name, ":\nscope_door_", $name, ":\n"),
            ".cfi_startproc\n",
            concat!($prepare, "\n", $crate::jump!(), " {target}\n"),
            ".cfi_endproc\n",
            concat!(".size ", $name, ", . - ", $name, "\n"),
            ".popsection",
        )
    };
}

#[cfg(target_arch = "x86_64")]
#[macro_use]
mod processor {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! jump {
        () => {
            "jmp"
        };
    }

    macro_rules! second_argument {
        ($number:expr) => {
            concat!("mov esi, ", $number)
        };
    }

    macro_rules! return_address_as_third_argument {
        () => {
            "mov rdx, [rsp]"
        };
    }

    macro_rules! call_second_argument {
        () => {
            "push rax
            .cfi_def_cfa_offset 16
            call rsi
            pop rax
            .cfi_def_cfa_offset 8
            ret"
        };
    }
}

#[cfg(target_arch = "aarch64")]
#[macro_use]
mod processor {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! jump {
        () => {
            "b"
        };
    }

    macro_rules! second_argument {
        ($number:expr) => {
            concat!("mov w1, ", $number)
        };
    }

    macro_rules! return_address_as_third_argument {
        () => {
            "mov x2, x30"
        };
    }

    macro_rules! call_second_argument {
        () => {
            "stp x29, x30, [sp, -16]!
            .cfi_def_cfa_offset 16
            .cfi_offset x29, -16
            .cfi_offset x30, -8
            mov x29, sp
            blr x1
            ldp x29, x30, [sp], 16
            .cfi_def_cfa_offset 0
            .cfi_restore x29
            .cfi_restore x30
            ret"
        };
    }
}
