//! Turns files into the parts of a run. `read` is the way in, and each format has its own reader.

mod discover;
pub(crate) mod hdf5;
mod journal;
mod parts;
mod read;
mod spt;
pub(crate) mod symbols;

pub(crate) use discover::is_rank_file;
pub(crate) use journal::{DAMAGED_JOURNAL, Journals, Unfinished, thread_name};
pub(crate) use parts::{
    Axis, Clip, Clock, Companion, Cursor, INCOMPLETE, Input, Options, Part, Periods, RANKS_AT_ONCE,
    Slice, Source, Sources, Summed, ThreadClip, Unended, WITHOUT_EXTRAS, hull,
};
pub use parts::{Rank, Thread};
pub(crate) use read::read;
