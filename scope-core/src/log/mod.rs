//! The memory that a thread appends its words to. `cursor` is the whole hot path.

mod chunk;
mod cursor;

pub(crate) use chunk::{Budget, Chunk, HUGE_WORDS};
pub(crate) use cursor::Cursor;
