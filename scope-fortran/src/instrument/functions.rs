//! The hooks of `-finstrument-functions`, which are ordinary functions.
//!
//! GCC also calls them for procedures that it has inlined, so several calls can be open at one
//! stack pointer. And that pointer can differ between a call's two hooks.

use std::sync::Once;

use scope::internal::{self, raw};

use super::sites::{self, Verdict};
use super::stack::{self, Call, Stack};

/// Adds the stack pointer and the return address to the arguments. The symbols are weak, so that a
/// program can have hooks of its own.
macro_rules! hook {
    ($name:literal, $target:ident) => {
        std::arch::global_asm!(
            concat!(".pushsection .text.", $name, ", \"ax\", %progbits"),
            concat!(".weak ", $name),
            concat!(".type ", $name, ", %function"),
            ".balign 16",
            concat!($name, ":"),
            ".cfi_startproc",
            pass_on!(),
            ".cfi_endproc",
            concat!(".size ", $name, ", . - ", $name),
            ".popsection",
            sym $target,
        );
    };
}

#[cfg(target_arch = "x86_64")]
macro_rules! pass_on {
    () => {
        "mov rdx, rsp\n mov rcx, [rsp]\n jmp {}"
    };
}
#[cfg(target_arch = "aarch64")]
macro_rules! pass_on {
    () => {
        "mov x2, sp\n mov x3, x30\n b {}"
    };
}

hook!("__cyg_profile_func_enter", enter);
hook!("__cyg_profile_func_exit", exit);

#[unsafe(export_name = "scope_function_enter")]
extern "C" fn enter(function: usize, caller: usize, limit: usize, hook: usize) {
    let epoch = internal::epoch();
    if epoch != 0 {
        match sites::verdict(function, epoch) {
            Verdict::Quiet => skip(function),
            _ => begin(function, caller, limit, hook),
        }
    }
}

/// Keeps the exit of a call that is not recorded from ending a recursive one that is.
#[inline(always)]
fn skip(function: usize) {
    stack::with(|stack| {
        let top = stack.top();
        if top.function == function {
            stack.set_unrecorded(top.unrecorded + 1);
        }
    });
}

#[inline(never)]
fn begin(function: usize, caller: usize, limit: usize, hook: usize) {
    let epoch = internal::epoch();
    let procedure = match sites::verdict(function, epoch) {
        _ if epoch == 0 => None,
        _ if !raw::is_open(epoch) && internal::is_inside() => {
            internal::count_dropped();
            None
        }
        Verdict::Timed(procedure) => Some(procedure),
        Verdict::Quiet => None,
        Verdict::Unknown => {
            note_kind();
            sites::learn(function, 0, epoch)
        }
    };
    let is_recorded = procedure.is_some_and(|procedure| {
        let mut call = Call::at(limit);
        (call.procedure, call.function) = (procedure, function);
        (call.caller, call.hook) = (caller, hook);
        let is_left = move |open: &Call| {
            is_deeper(open, caller, limit) || (open.limit, open.hook) == (limit, hook)
        };
        stack::with(|stack| stack.begin_after(epoch, call, is_left))
    });
    if !is_recorded {
        skip(function);
    }
}

/// Tells the command line that a list of exclusions would speed up the next build.
#[cold]
fn note_kind() {
    static NOTED: Once = Once::new();
    internal::keep_linked();
    internal::unrecorded(|| {
        if !scope_trace::os::interrupted_allocator() {
            NOTED.call_once(|| {
                internal::set_metadata(scope_trace::Code::HOOKS, "-finstrument-functions")
            });
        }
    });
}

#[unsafe(export_name = "scope_function_exit")]
extern "C" fn exit(function: usize, caller: usize, limit: usize) {
    if internal::epoch() != 0 {
        stack::with(|stack| {
            let top = stack.top();
            if top.function == function || top.limit < limit || top.caller == caller {
                end(stack, function, caller, limit);
            }
        });
    }
}

#[inline(never)]
fn end(stack: &Stack, function: usize, caller: usize, limit: usize) {
    let (epoch, top) = (internal::epoch(), stack.top());
    if top.function == function && top.unrecorded > 0 {
        return stack.set_unrecorded(top.unrecorded - 1);
    }
    if !raw::is_open(epoch) && internal::is_inside() {
        return;
    }
    if !stack.is_of(epoch) {
        return stack.forget_calls();
    }
    if top.function != function {
        // A jump may have left calls that were inlined here, unless it is this call that is quiet.
        let is_timed = matches!(sites::verdict(function, epoch), Verdict::Timed(_));
        let is_left = move |open: &Call| {
            let is_inlined = (open.caller, open.limit.max(limit)) == (caller, limit);
            open.function != function && (is_deeper(open, caller, limit) || is_timed && is_inlined)
        };
        if top.limit == 0 || is_left(&top) {
            stack.unwind(is_left);
        }
    }
    if stack.top().function == function {
        stack.end();
    }
}

/// Whether `open` lies below the stack pointer, and is not inlined in the function that runs.
#[inline(always)]
fn is_deeper(open: &Call, caller: usize, limit: usize) -> bool {
    open.limit < limit && (open.function == 0 || open.caller != caller)
}
