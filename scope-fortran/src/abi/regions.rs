//! Regions, their calls and their statistics.

use std::ffi::c_int;

use scope::internal;

use super::{Out, cleared, list};
use crate::calls::{self, Call};
use crate::handles::Handle;
use crate::session::{self, when_recording};
use crate::site::{Side, Site};
use crate::status::{code, or_warn};
use crate::{epoch, named};

/// `scope_stats`.
#[repr(C)]
#[derive(Default)]
struct CStats {
    calls: i64,
    total_ns: i64,
    min_ns: i64,
    max_ns: i64,
}

/// For entries that return no status, and so need not say why they do nothing.
#[inline(always)]
fn recording() -> Option<u64> {
    Some(internal::epoch()).filter(|&epoch| epoch != 0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_region(
    name: *const u8,
    name_length: usize,
    file: *const u8,
    file_length: usize,
    line: i64,
    handle: Out<Handle>,
) -> c_int {
    // SAFETY: the contract of this module.
    let (name, file) = unsafe { (list(name, name_length), list(file, file_length)) };
    code(cleared(handle).and_then(|handle| {
        *handle = named::register(epoch::required()?, name, file, line)?;
        Ok(())
    }))
}

#[unsafe(no_mangle)]
extern "C" fn scope_begin(handle: Handle) {
    if let Some(epoch) = recording() {
        or_warn(calls::begin(epoch, handle));
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_end(handle: Handle) {
    if let Some(epoch) = recording() {
        or_warn(calls::end(epoch, handle));
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_begin(handle: Handle) -> c_int {
    code(when_recording(|epoch| calls::begin(epoch, handle)))
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_end(handle: Handle) -> c_int {
    code(when_recording(|epoch| calls::end(epoch, handle)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_begin_name(name: *const u8, length: usize) -> c_int {
    // SAFETY: the contract of this module.
    let name = unsafe { list(name, length) };
    code(when_recording(|epoch| {
        calls::begin(
            epoch,
            calls::handle_to_begin(epoch, Site::unplaced(name, Side::Begin))?,
        )
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_end_name(name: *const u8, length: usize) -> c_int {
    // SAFETY: the contract of this module.
    let name = unsafe { list(name, length) };
    code(when_recording(|epoch| {
        calls::end(
            epoch,
            named::look_up(epoch, Site::unplaced(name, Side::End))?,
        )
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_begin_at(
    name: *const u8,
    name_length: usize,
    file: *const u8,
    file_length: usize,
    line: i64,
) -> Call {
    let Some(epoch) = recording() else { return 0 };
    // SAFETY: the contract of this module.
    let (name, file) = unsafe { (list(name, name_length), list(file, file_length)) };
    let handle = or_warn(calls::handle_to_begin(
        epoch,
        Site {
            name,
            file,
            line,
            side: Side::Begin,
        },
    ));
    handle.map_or(0, |handle| calls::begin_guarded(epoch, handle))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_end_at(
    name: *const u8,
    name_length: usize,
    file: *const u8,
    file_length: usize,
    line: i64,
) {
    let Some(epoch) = recording() else { return };
    // SAFETY: the contract of this module.
    let (name, file) = unsafe { (list(name, name_length), list(file, file_length)) };
    let handle = named::look_up(
        epoch,
        Site {
            name,
            file,
            line,
            side: Side::End,
        },
    );
    if let Some(handle) = or_warn(handle) {
        or_warn(calls::end(epoch, handle));
    }
}

#[unsafe(no_mangle)]
extern "C" fn scope_enter(handle: Handle) -> Call {
    recording().map_or(0, |epoch| calls::begin_guarded(epoch, handle))
}

#[unsafe(no_mangle)]
extern "C" fn scope_leave(call: Call) {
    calls::end_guarded(call);
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_get_stats(handle: Handle, stats: Out<CStats>) -> c_int {
    code(cleared(stats).and_then(|stats| {
        let (completed, _) = session::stats(handle)?;
        *stats = CStats {
            calls: completed.calls as i64,
            total_ns: completed.total_ns,
            min_ns: completed.min_ns,
            max_ns: completed.max_ns,
        };
        Ok(())
    }))
}

#[unsafe(no_mangle)]
extern "C" fn scope_num_calls(handle: Handle) -> i64 {
    session::stats(handle).map_or(0, |(completed, open)| (completed.calls + open) as i64)
}
