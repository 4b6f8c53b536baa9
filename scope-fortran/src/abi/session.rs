//! Statuses and the session.

use std::ffi::{c_char, c_int};

use scope::internal;

use super::list;
use crate::session;
use crate::status::{self, code};

const LAUNCHER_RANK: i64 = -i64::MAX;

#[unsafe(no_mangle)]
extern "C" fn scope_last_error() -> *const c_char {
    status::latest()
}

#[unsafe(no_mangle)]
extern "C" fn scope_warn(status: c_int) -> c_int {
    status::warn(status);
    status
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_init(prefix: *const u8, length: usize, rank: i64) -> c_int {
    // SAFETY: the contract of this module.
    let prefix = unsafe { list(prefix, length) };
    code(session::init(
        prefix,
        (rank != LAUNCHER_RANK).then_some(rank),
    ))
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_flush() -> c_int {
    code(session::flush())
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_reset() -> c_int {
    code(session::reset())
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_finalize() -> c_int {
    code(session::finalize())
}

#[unsafe(no_mangle)]
extern "C" fn scope_is_active() -> c_int {
    (internal::epoch() != 0).into()
}

#[unsafe(no_mangle)]
extern "C" fn scope_now_ns() -> i64 {
    internal::now_ns()
}
