//! Regions and places that are known by their address in the code.
//!
//! The `loader` says which file an address lies in, and that file's `symbols` give it a first name,
//! for the timer table and the `.spt` file. The `catalogue` remembers both for the process, and
//! tells each session. `scope-import` then finds the full name, the file and the line.

mod catalogue;
pub(crate) mod loader;
mod symbols;

pub(crate) use catalogue::{follow, keep_binaries, unfollow};
pub use catalogue::{note_address, region_at};
