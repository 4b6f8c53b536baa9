//! Code that a user could have written against scope 0.1.0. It passes by compiling.
//!
//! A build of the workspace compiles it with every feature, and `tests/tests/released` with the
//! fewest. Do not edit it to make it compile: an error here is an error in users' programs.

#![allow(dead_code, reason = "nothing here runs")]

/// Compiles if each type has all of the traits.
macro_rules! implements {
    ($($type:ty),+ => $($bounds:tt)+) => {
        const _: () = {
            const fn has<T: $($bounds)+>() {}
            $(has::<$type>();)+
        };
    };
}

mod annotations;
#[cfg(feature = "other-crates")]
mod import;
#[cfg(feature = "other-crates")]
mod native;
mod sessions;
mod settings;

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

/// Can be printed, and used from any thread.
trait Shared: Debug + Send + Sync + Unpin {}
impl<T: Debug + Send + Sync + Unpin> Shared for T {}

/// The traits that plain data has without asking, and loses as quietly with a new private field.
trait Plain: Shared + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Shared + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}
