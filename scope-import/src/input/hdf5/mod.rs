//! scope-profiler's HDF5 profiles.

mod chunks;
mod events;
mod extras;
mod index;
mod open;
mod read;
mod seal;
pub(crate) mod values;

pub(crate) use events::PASSENGERS;
pub(crate) use extras::VERSION as EXTRAS_VERSION;
pub(crate) use index::Index;
pub(crate) use read::METADATA_ALIASES;
pub(super) use read::{MAGIC, read};
pub(crate) use seal::seal_for;
