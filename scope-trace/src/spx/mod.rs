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
//! A reader skips sections that it does not know. Each `MSGS` section is a thread index (`u32`)
//! and then that thread's next messages; the other tags are listed in `sections!`.

mod extras;
mod file;
#[cfg(test)]
mod tests;

pub use extras::{ClockOffset, Extras, Invocations, Slice, Summary, WallAnchor};
pub use file::{Checksum, Contents, MessageBlock, Writer, commit_pair, paths, read};
