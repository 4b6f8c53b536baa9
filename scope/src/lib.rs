//! An instrumenting profiler for programs that mix Rust and Fortran.

#[doc(hidden)]
pub mod analysis;
mod annotate;
mod clock;
mod error;
mod frames;
#[doc(hidden)]
pub mod internal;
mod os;
mod record;
mod region;
mod session;
mod settings;
#[doc(hidden)]
pub mod trace;

#[allow(unused_imports)]
pub use annotate::api::*;
#[doc(hidden)]
pub use annotate::private as __private;
pub use error::Error;
#[allow(unused_imports)]
pub use frames::api::*;
#[doc(hidden)]
pub use frames::private as __frames;
pub use region::{Guard, Region};
pub use session::{Session, Stats, init};
pub use settings::api::*;
