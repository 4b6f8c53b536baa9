//! The hooks that GCC calls as the first and the last instruction of a procedure.
//!
//! Its arguments or its result are then in registers, vector and x87 ones too, so only `r10`, `r11`
//! and the flags are ours. Compiled code gives no such promise. The usual cases are therefore done
//! here, with integers alone, and for any other all registers are saved and `fentry` is called.
//!
//! Recording repeats `Stack::begin` and `Stack::end`, and scope-core's `Cursor::stamp_at`.

use std::arch::naked_asm;
use std::mem::offset_of;
use std::sync::atomic::AtomicU8;

use scope::internal::raw;
use scope_trace::log::event;

use super::fentry;
use super::reach::{DISTANCE, KEY};
use super::sites::{IGNORED_BITS, SLOTS, Site, TABLE};
use super::stack::{CALLS_PER_CHECK, Call, Stack, Tally};

// The instructions below scale by these.
const _: () = assert!(size_of::<Site>() == 2 << IGNORED_BITS && size_of::<Tally>() == 16);
const _: () = assert!(event::enter(1) == 4 + 1 && event::exit(1) == 4 + 2);

/// Moves the registers that recording needs to the red zone, or back.
macro_rules! scratch {
    (save) => {
        "mov [rsp-8], rax; mov [rsp-16], rdx; mov [rsp-24], rcx; mov [rsp-32], rsi; mov [rsp-40], rdi"
    };
    (restore) => {
        "mov rax, [rsp-8]; mov rdx, [rsp-16]; mov rcx, [rsp-24]; mov rsi, [rsp-32]; mov rdi, [rsp-40]"
    };
}

/// Named by `-mfentry-name`. The C library's `__fentry__` is gprof's, and stays so.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_enter_hook() {
    naked_asm!(
        ".cfi_startproc",
        ".balign 64",
        ".hidden {epoch}; .hidden {table}; .hidden {distance}",
        "cmp qword ptr [rip + {epoch}], 0",
        "je 2f",
        // r11 = the site
        "mov r11d, [rsp]",
        "and r11d, {index_bits}",
        "lea r10, [rip + {table}]",
        "lea r11, [r10 + 2*r11]",
        "mov r10, [rsp]",
        "cmp r10, [r11 + {site_address}]",
        "jne 8f",
        "3:",
        "mov r10, [rip + {epoch}]",
        "cmp r10, [r11 + {quiet_in}]",
        "jne 4f",
        "2:",
        "ret",

        "4:",
        "cmp r10, [r11 + {timed_in}]",
        "jne 7f",
        scratch!(save),
        // rcx = the stack, rsi = the recorder, r11 = the procedure
        "mov r11, [r11 + {site_procedure}]",
        "mov rcx, [rip + {distance}]",
        "test rcx, rcx",
        "jz 9f",
        "add rcx, fs:0",
        "20:",
        "cmp r10, [rcx + {stack_epoch}]",
        "jne 6f",
        "mov rsi, [rcx + {recorder}]",
        "cmp r10, [rsi + {gate}]",
        "jne 6f",
        "rdtsc",
        "mov qword ptr [rsi + {gate}], {writing}",
        "shl rdx, 32",
        "or rax, rdx",
        // Fill in the next call. It counts only once `top` has moved.
        "mov rdi, [rcx + {top}]",
        "cmp rdi, [rcx + {last}]",
        "jae 5f",
        "mov rdx, r11",
        "shr rdx, 48",
        "add rdx, rsp",
        "cmp rdx, [rdi + {limit}]",
        "jae 5f",
        "add rdi, {call_size}",
        "mov [rdi + {limit}], rdx",
        "mov [rdi + {procedure}], r11",
        "mov qword ptr [rdi + {function}], 0",
        "movzx edx, word ptr [rdi + {procedure} + 4]",
        "cmp rdx, [rcx + {tally_count}]",
        "jae 5f",
        "shl edx, 4",
        "add rdx, [rcx + {tallies}]",
        "mov rdx, [rdx + {ticks}]",
        "neg rdx",
        "add rdx, rax",
        "mov [rdi + {origin}], rdx",
        // Append the enter.
        "sub rax, [rsi + {base}]",
        "cmp rax, [rsi + {window}]",
        "jae 5f",
        "mov rdx, [rsi + {next}]",
        "cmp rdx, [rsi + {end}]",
        "jae 5f",
        "shl rax, 32",
        "lea r11d, [4*r11 + 1]",
        "or rax, r11",
        "mov [rdx], rax",
        "add rdx, 8",
        "mov [rsi + {next}], rdx",
        "mov [rcx + {top}], rdi",
        "mov [rsi + {gate}], r10",
        scratch!(restore),
        "ret",

        "5:",
        "mov [rsi + {gate}], r10",
        "6:",
        scratch!(restore),
        "7:",
        "jmp {slowly}",

        // Another address has the slot. Ours may be in the next.
        "8:",
        "cmp qword ptr [r11 + {site_address}], 0",
        "je 7b",
        "lea r10, [rip + {table}]",
        "sub r11, r10",
        "add r11d, {site_size}",
        "and r11d, 2 * {index_bits}",
        "add r11, r10",
        "mov r10, [rsp]",
        "cmp r10, [r11 + {site_address}]",
        "jne 8b",
        "jmp 3b",

        "9:",
        "sub rsp, 40; .cfi_adjust_cfa_offset 40",
        "call {by_key}",
        "add rsp, 40; .cfi_adjust_cfa_offset -40",
        "test rcx, rcx",
        "jnz 20b",
        "jmp 6b",
        ".cfi_endproc",
        epoch = sym raw::EPOCH,
        table = sym TABLE,
        distance = sym DISTANCE,
        slowly = sym enter_slowly,
        by_key = sym stack_by_key,
        index_bits = const (SLOTS - 1) << IGNORED_BITS,
        site_size = const size_of::<Site>(),
        site_address = const offset_of!(Site, address),
        quiet_in = const offset_of!(Site, quiet_in),
        timed_in = const offset_of!(Site, timed_in),
        site_procedure = const offset_of!(Site, procedure),
        top = const offset_of!(Stack, top),
        last = const offset_of!(Stack, last),
        stack_epoch = const offset_of!(Stack, epoch),
        recorder = const offset_of!(Stack, recorder),
        tallies = const offset_of!(Stack, tallies),
        tally_count = const offset_of!(Stack, tally_count),
        call_size = const size_of::<Call>(),
        limit = const offset_of!(Call, limit),
        procedure = const offset_of!(Call, procedure),
        origin = const offset_of!(Call, origin),
        function = const offset_of!(Call, function),
        ticks = const offset_of!(Tally, ticks),
        gate = const raw::GATE,
        writing = const raw::WRITING as i64,
        base = const raw::BASE,
        window = const raw::WINDOW,
        next = const raw::NEXT,
        end = const raw::END,
    )
}

/// GCC's `-minstrument-return=call` gives it this name.
#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn __return__() {
    naked_asm!(
        ".cfi_startproc",
        ".balign 64",
        ".hidden {epoch}; .hidden {distance}; .hidden {exit}",
        // The procedure's frame is gone, and this call has overwritten the registers that its
        // tables for unwinding still point to. So ours lead straight to its caller.
        ".cfi_def_cfa_offset 16",
        // A call that was not recorded lies below the innermost that was.
        "mov r11, [rip + {distance}]",
        "test r11, r11",
        "jz 8f",
        "mov r10, fs:[r11 + {top}]",
        "cmp rsp, [r10 + {limit}]",
        "jae 3f",
        "ret",
        "8:",
        "cmp qword ptr [rip + {epoch}], 0",
        "jne 9f",
        "ret",

        "3:",
        "jne 7f",
        scratch!(save),
        "mov rcx, fs:0",
        "add rcx, r11",
        // rcx = the stack, rsi = the recorder
        "4:",
        "mov r10, [rip + {epoch}]",
        "cmp r10, [rcx + {stack_epoch}]",
        "jne 6f",
        "mov rsi, [rcx + {recorder}]",
        "cmp r10, [rsi + {gate}]",
        "jne 6f",
        "rdtsc",
        "mov qword ptr [rsi + {gate}], {writing}",
        "shl rdx, 32",
        "or rax, rdx",
        // rdi = the call, r11 = its tally
        "mov rdi, [rcx + {top}]",
        "movzx r11d, word ptr [rdi + {procedure} + 4]",
        "shl r11d, 4",
        "add r11, [rcx + {tallies}]",
        "cmp dword ptr [r11 + {calls}], {calls_per_check}",
        "jae 5f",
        "mov rdx, rax",
        "sub rdx, [rdi + {origin}]",
        "mov [r11 + {ticks}], rdx",
        // Append the exit.
        "sub rax, [rsi + {base}]",
        "cmp rax, [rsi + {window}]",
        "jae 5f",
        "mov rdx, [rsi + {next}]",
        "cmp rdx, [rsi + {end}]",
        "jae 5f",
        "inc dword ptr [r11 + {calls}]",
        "mov r11d, [rdi + {procedure}]",
        "shl rax, 32",
        "lea rax, [rax + 4*r11 + 2]",
        "mov [rdx], rax",
        "add rdx, 8",
        "mov [rsi + {next}], rdx",
        "sub rdi, {call_size}",
        "mov [rcx + {top}], rdi",
        "mov [rsi + {gate}], r10",
        "2:",
        scratch!(restore),
        "ret",

        "5:",
        "mov [rsi + {gate}], r10",
        "6:",
        scratch!(restore),
        "7:",
        "lea r11, [rip + {exit}]",
        "xor r10d, r10d",
        "call {carefully}",
        "ret",

        "9:",
        scratch!(save),
        "sub rsp, 40; .cfi_adjust_cfa_offset 40",
        "call {by_key}",
        "add rsp, 40; .cfi_adjust_cfa_offset -40",
        "test rcx, rcx",
        "jz 2b",
        "mov r10, [rcx + {top}]",
        "cmp rsp, [r10 + {limit}]",
        "jb 2b",
        "je 4b",
        "jmp 6b",
        ".cfi_endproc",
        epoch = sym raw::EPOCH,
        distance = sym DISTANCE,
        exit = sym fentry::exit,
        carefully = sym carefully,
        by_key = sym stack_by_key,
        top = const offset_of!(Stack, top),
        stack_epoch = const offset_of!(Stack, epoch),
        recorder = const offset_of!(Stack, recorder),
        tallies = const offset_of!(Stack, tallies),
        call_size = const size_of::<Call>(),
        limit = const offset_of!(Call, limit),
        procedure = const offset_of!(Call, procedure),
        origin = const offset_of!(Call, origin),
        ticks = const offset_of!(Tally, ticks),
        calls = const offset_of!(Tally, calls),
        calls_per_check = const CALLS_PER_CHECK,
        gate = const raw::GATE,
        writing = const raw::WRITING as i64,
        base = const raw::BASE,
        window = const raw::WINDOW,
        next = const raw::NEXT,
        end = const raw::END,
    )
}

/// Leaves this thread's stack, or null, in `rcx`. It changes only the scratch registers.
#[unsafe(naked)]
unsafe extern "C" fn stack_by_key() {
    naked_asm!(
        ".cfi_startproc",
        ".hidden {key}",
        "mov ecx, [rip + {key}]",
        "jrcxz 2f",
        "lea edi, [rcx - 1]",
        "push r8; push r9; push r10; push r11; .cfi_adjust_cfa_offset 32",
        // The C library only indexes a table, so it needs no aligned stack and no vector register.
        "call [rip + {get}@GOTPCREL]",
        "pop r11; pop r10; pop r9; pop r8; .cfi_adjust_cfa_offset -32",
        "mov rcx, rax",
        "2:",
        "ret",
        ".cfi_endproc",
        key = sym KEY,
        get = sym libc::pthread_getspecific,
    )
}

/// An internal procedure has its host's variables in `r10`, and pushes that around the hook.
#[unsafe(naked)]
unsafe extern "C" fn enter_slowly() {
    naked_asm!(
        ".cfi_startproc",
        ".hidden {enter}",
        "mov r10, [rsp]",
        "lea r11, [rip + {enter}]",
        // This is `pop r10`.
        "cmp word ptr [r10], 0x5a41",
        "mov r10d, 0",
        "je 2f",
        "call {carefully}",
        "ret",
        "2:",
        // Its own tables for unwinding do not know of that word, so ours count it in.
        ".cfi_def_cfa_offset 16; .cfi_offset rip, -16",
        "mov r10d, 8",
        "call {carefully}",
        "ret",
        ".cfi_endproc",
        enter = sym fentry::enter,
        carefully = sym carefully,
    )
}

/// 1 without the `xsave` instruction, 2 with it, and 0 until that has been asked.
static SAVING: AtomicU8 = AtomicU8::new(0);
/// The x87 and SSE registers, and the upper parts that AVX and AVX-512 add to the latter.
const STATE: u32 = 0b100_0111;
const STATE_BYTES: usize = 1664;

/// Calls `r11` with the hook's return address, its stack pointer, and `r10`: how much the procedure
/// has pushed. A hook calls this with nothing of its own on the stack. It keeps all registers.
#[unsafe(naked)]
unsafe extern "C" fn carefully() {
    naked_asm!(
        ".cfi_startproc",
        ".hidden {saving}",
        "push rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16",
        "mov rbp, rsp; .cfi_def_cfa_register rbp",
        "push rax; push rdx; push rcx; push rsi; push rdi; push r8; push r9",
        "cmp byte ptr [rip + {saving}], 0",
        "jne 2f",
        "mov rsi, rbx",
        "mov eax, 1",
        "cpuid",
        "mov rbx, rsi",
        "bt ecx, 27",
        "setc al",
        "inc al",
        "mov [rip + {saving}], al",
        "2:",
        "sub rsp, {bytes}",
        "and rsp, -64",
        "cmp byte ptr [rip + {saving}], 1",
        "je 3f",
        // The header must be zero.
        "lea rdi, [rsp + 512]",
        "mov ecx, 64",
        "xor eax, eax",
        "20:",
        "mov [rdi + rcx - 8], rax",
        "sub ecx, 8",
        "jnz 20b",
        "mov eax, {state}",
        "xor edx, edx",
        "xsave64 [rsp]",
        "jmp 4f",
        "3:",
        "fxsave64 [rsp]",
        "4:",
        "mov rdi, [rbp + 16]",
        "lea rsi, [rbp + 16 + r10]",
        "mov edx, r10d",
        "call r11",
        "cmp byte ptr [rip + {saving}], 1",
        "je 5f",
        "mov eax, {state}",
        "xor edx, edx",
        "xrstor64 [rsp]",
        "jmp 6f",
        "5:",
        "fxrstor64 [rsp]",
        "6:",
        "lea rsp, [rbp - 56]",
        "pop r9; pop r8; pop rdi; pop rsi; pop rcx; pop rdx; pop rax",
        "pop rbp; .cfi_def_cfa rsp, 8; .cfi_restore rbp",
        "ret",
        ".cfi_endproc",
        saving = sym SAVING,
        state = const STATE,
        bytes = const STATE_BYTES,
    )
}
