//! The annotations, and what they expand to.

mod future;
#[cfg(feature = "tracing")]
mod layer;
mod macros;
mod name;
mod root;
mod site;

pub(crate) use root::{session_finishing, session_started};

pub(crate) mod api {
    pub use super::future::{ProfileFuture, Profiled};
    #[cfg(feature = "tracing")]
    pub use super::layer::layer;
    pub use super::macros::profile;
}

/// What the macros refer to.
pub mod private {
    pub use scope_macros::region_extent;

    pub use super::future::Output;
    pub use super::site::{ComputedSite, Site, Source};
}
