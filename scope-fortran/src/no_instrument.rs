//! Stands in for `instrument` on the systems whose addresses cannot be named.
#![allow(unsafe_code)]

use std::io::Write;

use arrayvec::ArrayVec;

use crate::calls::{self, Call};
use crate::site::{Side, Site};
use crate::status::or_warn;

#[unsafe(no_mangle)]
extern "C" fn scope_here() -> usize {
    0
}

/// The guard of `SCOPE_PROCEDURE()`, named like `solver.F90:12`.
///
/// # Safety
///
/// `file` points at `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn scope_begin_here(_: usize, file: *const u8, length: usize, line: i64) -> Call {
    let epoch = scope::internal::epoch();
    if epoch == 0 {
        return 0;
    }
    // SAFETY: as the caller promised.
    let file = unsafe { std::slice::from_raw_parts(file, length) };
    let mut name = ArrayVec::<u8, 128>::new();
    name.extend(
        file.rsplit(|&byte| byte == b'/')
            .take(1)
            .flatten()
            .take(100)
            .copied(),
    );
    let _ = write!(name, ":{line}");
    let site = Site {
        name: &name,
        file,
        line,
        side: Side::Begin,
    };
    or_warn(calls::handle_to_begin(epoch, site))
        .map_or(0, |handle| calls::begin_guarded(epoch, handle))
}
