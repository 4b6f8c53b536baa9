//! What the annotations do when a recorder is linked.

mod call;
mod fork;
mod name;
mod polls;
mod root;
mod site;

pub use call::{Call, region_described};
pub(crate) use call::{name_of, region_named};
pub(crate) use fork::{Adopted, Fork};
pub use fork::{release, release_at};
pub(crate) use polls::Polls;
pub use root::{session_finishing, session_started};
pub use site::{ComputedSite, Site, Source};

pub(crate) type Id = u32;
