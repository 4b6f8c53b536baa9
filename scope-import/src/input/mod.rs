//! Turns files into the parts of a run. `read` is the way in, and each format has its own reader.

mod discover;
pub(crate) mod hdf5;
mod journal;
mod parts;
mod read;
mod spt;

pub(crate) use journal::{DAMAGED_JOURNAL, Journals, Unfinished, thread_name};
pub(crate) use parts::{
    Clock, Companion, Cursor, INCOMPLETE, Input, Options, Part, RANKS_AT_ONCE, Slice, Source,
    Sources, hull,
};
pub use parts::{Rank, Thread};
pub(crate) use read::read;
