//! The one model that every input is read into and every command consumes.
//!
//! A [`Run`] holds tables and knows where the calls are. The calls themselves stay in their files,
//! and are streamed again for each pass.

mod align;
mod assemble;
mod calls;
mod filter;
mod lists;
mod merge;
mod model;
mod open;
mod steps;
mod tournament;
mod walk;
mod warnings;

pub use calls::Calls;
pub(crate) use filter::Filter;
pub(crate) use lists::rank_list;
pub use model::Run;

pub use crate::input::{Rank, Thread};
