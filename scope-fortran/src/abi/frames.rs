//! Frames and the timer table.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::mem::ManuallyDrop;

use scope::TableOptions;
use scope::internal::frames;

use super::{Out, cleared, list};
use crate::session::{when_measured, when_recording};
use crate::status::{Fault, Result, code};
use crate::text;

/// The flag for the opposite of each is twice as large.
const ASCII: c_int = 1;
const BY_TIME: c_int = 4;
const EXCLUSIVE: c_int = 16;

#[inline(always)]
fn record(work: impl FnOnce()) -> c_int {
    code(when_recording(|_| {
        work();
        Ok(())
    }))
}

/// # Safety
///
/// As for [`list`].
#[inline(always)]
unsafe fn string<'a>(start: *const u8, length: usize) -> Cow<'a, str> {
    // SAFETY: as the caller promised.
    text::whole(unsafe { list(start, length) })
}

/// Hands `count` strings to `declare`.
///
/// # Safety
///
/// As for [`list`]. If `lengths` is null, each string ends with a NUL.
unsafe fn declare_all(
    starts: *const *const u8,
    lengths: *const usize,
    count: usize,
    declare: impl FnOnce(&[&str]),
) -> c_int {
    if starts.is_null() && count > 0 {
        return Fault::InvalidArgument.because("the list of names is null") as c_int;
    }
    // SAFETY: as the caller promised.
    let (starts, lengths) = unsafe { (list(starts, count), list(lengths, count)) };
    // SAFETY: likewise.
    let strings = starts.iter().enumerate().map(|(index, &start)| unsafe {
        match lengths.get(index) {
            None if !start.is_null() => text::whole(CStr::from_ptr(start.cast()).to_bytes()),
            length => string(start, length.copied().unwrap_or(0)),
        }
    });
    let strings = Vec::from_iter(strings);
    record(|| declare(&Vec::from_iter(strings.iter().map(AsRef::as_ref))))
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_frame_begin(step: i64) -> c_int {
    record(|| frames::begin(step))
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_frame_end() -> c_int {
    record(frames::end)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_frame_set(name: *const u8, length: usize, value: f64) -> c_int {
    // SAFETY: the contract of this module.
    record(|| frames::set(&unsafe { string(name, length) }, value))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_frame_set_elapsed(name: *const u8, length: usize) -> c_int {
    // SAFETY: the contract of this module.
    record(|| frames::set_elapsed(&unsafe { string(name, length) }))
}

#[unsafe(no_mangle)]
extern "C" fn scope_try_frame_set_heap(model_bytes: i64, secondary_bytes: i64) -> c_int {
    record(|| frames::set_heap(model_bytes, secondary_bytes))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_record_time(path: *const u8, length: usize, seconds: f64) -> c_int {
    // SAFETY: the contract of this module.
    record(|| scope::record_time(&unsafe { string(path, length) }, seconds))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_assign_time(path: *const u8, length: usize, seconds: f64) -> c_int {
    // SAFETY: the contract of this module.
    record(|| scope::assign_time(&unsafe { string(path, length) }, seconds))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_declare_scalars(
    names: *const *const u8,
    lengths: *const usize,
    count: usize,
) -> c_int {
    // SAFETY: the contract of this module.
    unsafe { declare_all(names, lengths, count, frames::declare_scalars) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_declare_paths(
    paths: *const *const u8,
    lengths: *const usize,
    count: usize,
    with_defaults: c_int,
) -> c_int {
    let declare = |paths: &[&str]| frames::declare_paths(paths, with_defaults != 0);
    // SAFETY: the contract of this module.
    unsafe { declare_all(paths, lengths, count, declare) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_try_report(
    title: *const u8,
    title_length: usize,
    denominator: *const u8,
    denominator_length: usize,
    flags: c_int,
    table: Out<*const u8>,
    table_length: Out<usize>,
) -> c_int {
    // SAFETY: the contract of this module.
    let (title, denominator) = unsafe {
        (
            string(title, title_length),
            string(denominator, denominator_length),
        )
    };
    code(cleared(table).and_then(|start| {
        let length = cleared(table_length)?;
        let table = when_measured(|| report(&title, &denominator, flags))?;
        (*start, *length) = (table.as_ptr(), table.len());
        scope::internal::unrecorded(|| keep(table));
        Ok(())
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn scope_report_failed(cause: *const u8, length: usize) -> c_int {
    // SAFETY: the contract of this module.
    let cause = unsafe { string(cause, length) };
    Fault::Io.because(format_args!("cannot print the timer table: {cause}")) as c_int
}

fn report(title: &str, denominator: &str, flags: c_int) -> Result<String> {
    let mut options = frames::table_options();
    if !title.is_empty() {
        options = options.title(title);
    }
    if !denominator.is_empty() {
        options = options.denominator(denominator);
    }
    let setters = [
        (ASCII, TableOptions::ascii as fn(_, _) -> _),
        (BY_TIME, TableOptions::sort_by_time),
        (EXCLUSIVE, TableOptions::exclusive_column),
    ];
    for (on, set) in setters {
        if flags & (on | (2 * on)) != 0 {
            options = set(options, flags & on != 0);
        }
    }
    Ok(frames::report(&options)?)
}

/// Keeps the text alive until this thread's next table.
fn keep(table: String) {
    thread_local! {
        // An exit handler may print the table after the thread's destructors have run.
        static TABLE: ManuallyDrop<Cell<String>> = const { ManuallyDrop::new(Cell::new(String::new())) };
    }
    TABLE.with(|kept| kept.set(table));
}
