//! The `.spx` file: what a rank knows beyond its `.spt` file.
//!
//! | Field | Type |
//! |---|---|
//! | `SCOPESPX` | 8 bytes |
//! | version | `u32` |
//! | length and CRC-32 of the `.spt` file | `u64`, `u32` |
//! | per section: tag, length, contents | 4 bytes, `u64`, [`wire`](crate::wire) encoding |
//! | CRC-32 of all that precedes it | `u32` |
//!
//! Side data is streamed in blocks (see `block`); `sections` lists the other tags. A reader keeps
//! sections that it does not know, so that they can be passed on.

mod block;
mod extras;
mod pair;
mod read;
mod sections;
#[cfg(test)]
mod tests;
mod write;

pub use block::Block;
pub use extras::{ClockOffset, Extras, Slice, Summary, WallAnchor};
pub use pair::{Checksum, commit_pair, paths};
pub(crate) use read::modules;
pub use read::{Contents, read};
pub use write::Writer;
