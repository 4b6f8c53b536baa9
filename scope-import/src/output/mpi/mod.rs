//! The terminal's tables about MPI, and the words that the report shares with them.

mod sheet;
mod sites;
mod tables;
mod words;

pub(crate) use sheet::Sheet;
pub(crate) use sites::sites;
pub(crate) use tables::{causes, critical_path, sizes, split, volumes, worth_a_row};
pub(crate) use words::{base, caveats, efficiency_scope};
