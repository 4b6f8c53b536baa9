//! The words and tables about MPI that the terminal and the report share.

mod sheet;
mod sites;
mod tables;
mod words;

pub(crate) use sheet::Sheet;
pub(crate) use sites::sites;
pub(crate) use tables::{causes, critical_path, sizes, split, volumes};
pub(crate) use words::{base, caveats, efficiency_scope};
