//! Writes a journal while the program runs. `scope_trace::journal` has its format, and reads it.

mod spool;
mod thread_file;

pub use spool::Spool;
pub(crate) use thread_file::ThreadFile;
