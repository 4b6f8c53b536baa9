//! Regions and places that are known by their address in the code.
//!
//! The `loader` says which file an address lies in, and that file's `symbols` give it a first name,
//! for the timer table and the `.spt` file. The `catalogue` remembers both for the process, and
//! tells each session. `scope-import` then finds the full name, the file and the line.
//! `procedure` adds the rules for the functions that a compiler has instrumented.

mod binary;
mod catalogue;
mod hooked;
pub(crate) mod loader;
mod procedure;
mod sources;
mod symbols;

pub(crate) use catalogue::{follow, keep_binaries, unfollow};
pub use catalogue::{is_in_unread_file, note_address, region_at};
pub(crate) use hooked::end_calls;
pub use hooked::{Hooked, before_finish};
pub(crate) use procedure::procedure;
pub use procedure::throttle;
