//! The guard of `SCOPE_PROCEDURE()`. Fortran cannot tell a procedure's name, but its address can.

use std::arch::naked_asm;

use scope::Region;
use scope::internal::{self, Lifetime, code};
use scope_trace::CodeRegion;

use super::sites::{self, Verdict};
use crate::calls::{self, Call};
use crate::site;

/// An address inside the instruction that called it.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn scope_here() -> usize {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "mov rax, [rsp]",
        "dec rax",
        "ret",
        ".cfi_endproc"
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(".cfi_startproc", "sub x0, x30, 1", "ret", ".cfi_endproc");
}

/// # Safety
///
/// `file` points at `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_begin_here(
    here: usize,
    file: *const u8,
    length: usize,
    line: i64,
) -> Call {
    let epoch = internal::epoch();
    if epoch == 0 {
        return 0;
    }
    let procedure = match sites::verdict(here, epoch) {
        Verdict::Timed(procedure) => Some(procedure),
        Verdict::Quiet => None,
        Verdict::Unknown => sites::learn_from(here, 0, epoch, || {
            let region = code::region_at(here, CodeRegion::PROCEDURE)?;
            // SAFETY: as the caller promised.
            let file = unsafe { std::slice::from_raw_parts(file, length) };
            internal::with_registry(|registry| {
                site::location(file, line)
                    .map(|it| registry.locate(region.id(), it, Lifetime::Session))
            });
            Some(code::Hooked {
                region: Some(region),
                may_throttle: false,
                library: None,
            })
        }),
    };
    match procedure.map(|it| it.region()) {
        Some(region) if internal::enter(epoch, Region::from_id(region)) => {
            calls::of_region(epoch, region)
        }
        _ => 0,
    }
}
