//! The functions of `include/scope.h`, which documents them.
//!
//! Every `unsafe` one asks the same of its caller: a pointer is null or valid for its type, and
//! for as many items as the length beside it says.
#![allow(unsafe_code)]

mod frames;
mod parents;
mod regions;
mod session;

use crate::status::{Fault, Result};

/// A null pointer is an empty list.
///
/// # Safety
///
/// Any other points at `length` items, which nothing changes during `'a`.
#[inline(always)]
unsafe fn list<'a, T>(start: *const T, length: usize) -> &'a [T] {
    if start.is_null() {
        return &[];
    }
    // SAFETY: as the caller promised.
    unsafe { std::slice::from_raw_parts(start, length) }
}

/// A place for a result. C has not initialised it.
type Out<'a, T> = Option<&'a mut std::mem::MaybeUninit<T>>;

/// Clears the place for a result, so that it is defined whatever fails later.
fn cleared<T: Default>(place: Out<'_, T>) -> Result<&mut T> {
    let null = || Fault::InvalidArgument.because("the pointer for the result is null");
    Ok(place.ok_or_else(null)?.write(T::default()))
}
