//! A recording kept in files, so that it outlives its process.
//!
//! A journal is a directory, `<prefix>_rank<NNNNN>.<recording id>.journal`:
//!
//! | File | Contents |
//! |---|---|
//! | `notes` | all that is not an event: see `notes` |
//! | `thread<N>` | the chunks of one log after another: see `thread_file` |
//! | `tail<N>` | where they are not mapped, those that were in memory at the last flush or wait |
//! | `alive.<time>` | nothing: see `pulse` |
//!
//! A directory that ends in `.unsaved` instead holds an ordinary trace, which a program that
//! had flushed before saved as it exited.

mod directory;
mod leftover;
pub mod notes;
pub mod pulse;
mod stretches;
pub mod tail;
pub mod thread_file;

pub use directory::{find, journal_directory, remove, unsaved_directory};
pub use leftover::{Journal, OpenRegions};
