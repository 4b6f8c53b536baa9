//! The annotations of the scope profiler, for a library that wants to carry them at no cost.
//!
//! ```
//! #[scope_core::profile]
//! pub fn solve() {
//!     scope_core::region!("sweep"); // lasts to the end of the block
//! }
//! ```
//!
//! On its own this crate is `no_std`, and the annotations compile to nothing. When an application
//! also links `scope-sdk`, they record into its session, in one tree with its own.
//!
//! An application needs only `scope-sdk`, which offers all of this under the name `scope`.
//!
//! The one feature, `record`, is the recorder. `scope-sdk` turns it on, and a library never should.
#![cfg_attr(not(feature = "record"), no_std)]

mod future;
mod macros;
mod parent;
mod region;

pub use future::{ProfileFuture, Profiled};
pub use macros::profile;
pub use parent::{Adoption, Parent};
pub use region::{Guard, Region};

// What the annotations do. The two offer the same, so a library that compiles with one compiles
// with the other.
#[cfg(not(feature = "record"))]
mod idle;
#[cfg(not(feature = "record"))]
use idle as action;
#[cfg(feature = "record")]
#[doc(hidden)]
pub mod live;
#[cfg(feature = "record")]
use live as action;

// The recorder, which `scope-sdk` drives. It pins this crate's version, so none of it is stable.
#[cfg(feature = "record")]
#[doc(hidden)]
pub mod clock;
#[cfg(feature = "record")]
#[doc(hidden)]
pub mod journal;
#[cfg(feature = "record")]
mod log;
#[cfg(feature = "record")]
#[doc(hidden)]
pub mod os;
#[cfg(feature = "record")]
#[doc(hidden)]
pub mod record;

/// What the macros refer to.
#[doc(hidden)]
pub mod __private {
    pub use scope_macros::region_extent;

    pub use crate::action::Call;
    pub use crate::future::Output;
    #[cfg(feature = "record")]
    pub use crate::live::{ComputedSite, Site, Source};
}
