//! Tells which of the program's threads can be sent the sampler's signal.

use super::system::is_readable;
use crate::usage::{Tid, status_field, task_file};

/// The calls that lift a thread's signal mask while they wait. `/proc` then shows it lifted.
const UNMASKING: [libc::c_long; 6] = [
    libc::SYS_rt_sigtimedwait,
    libc::SYS_rt_sigsuspend,
    libc::SYS_ppoll,
    libc::SYS_pselect6,
    libc::SYS_epoll_pwait,
    libc::SYS_epoll_pwait2,
];

/// Whether the thread can be sent our signal without noticing.
pub(super) fn takes_signal(tid: Tid, signal: libc::c_int) -> bool {
    is_unblocked(tid, signal) && !has_small_stack(tid)
}

/// The kernel puts some kilobytes on a thread's stack for each signal, before any code of ours
/// runs. A stack that was cut to measure has no room for that.
fn has_small_stack(tid: Tid) -> bool {
    // On AArch64 the C library gives no thread less than 128 KiB.
    const SMALL: u64 = if cfg!(target_arch = "aarch64") {
        128 << 10
    } else {
        32 << 10
    };
    // The C library keeps this list at the top of a thread's stack, and a guard page at the bottom.
    let (mut list, mut length) = (0_u64, 0_usize);
    // SAFETY: both are valid places for the call to write to.
    unsafe {
        libc::syscall(
            libc::SYS_get_robust_list,
            tid,
            &raw mut list,
            &raw mut length,
        )
    };
    let mut below = (0..=SMALL)
        .step_by(4096)
        .map(|depth| list.saturating_sub(depth));
    tid != std::process::id() as Tid && list != 0 && !below.all(is_readable)
}

/// Whether the thread runs its own code with our signal unblocked. If it does not, the signal
/// would wait, and then come out of a `sigwait` or cut a `ppoll` short.
fn is_unblocked(tid: Tid, signal: libc::c_int) -> bool {
    let is_unmasking = || {
        let call = task_file(tid, "syscall").unwrap_or_default();
        let number = call
            .split(' ')
            .next()
            .and_then(|number| number.parse().ok());
        number.is_some_and(|number| UNMASKING.contains(&number))
    };
    let status = task_file(tid, "status").unwrap_or_default();
    let field = |name| status_field(&status, name);
    let blocked = field("SigBlk:").and_then(|mask| u64::from_str_radix(mask, 16).ok());
    blocked.is_some_and(|mask| mask >> (signal - 1) & 1 == 0)
        && (field("State:").is_some_and(|state| state.starts_with('R')) || !is_unmasking())
}
