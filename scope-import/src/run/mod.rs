//! The one model that every input is read into and every command consumes.
//!
//! A [`Run`] holds tables and knows where the calls are. The calls themselves stay in their files,
//! and are streamed again for each pass.

mod align;
mod assemble;
mod calls;
mod communicators;
mod ending;
mod filter;
mod jobs;
mod lists;
mod marks;
mod merge;
mod model;
mod narrow;
mod open;
mod open_calls;
mod polls;
mod records;
mod recount;
mod relays;
mod steps;
mod tournament;
mod walk;
mod warnings;
mod whole_calls;
mod window;

pub use calls::Calls;
pub(crate) use filter::Filter;
pub(crate) use jobs::PROBABLY_STALE;
pub(crate) use lists::{number_list, rank_list};
pub(crate) use marks::Mark;
pub(crate) use model::INFERRED;
pub use model::Run;
pub(crate) use records::{Records, records, take_due};
pub(crate) use relays::relays;
pub(crate) use whole_calls::{WholeCall, WholeCalls};
pub(crate) use window::Choice;

pub use crate::input::{Rank, Thread};
