//! A thread's log: its words, what they add up to, and how they become a trace.
//!
//! The recorder only appends words ([`event`]). All else is derived from them here, in the same
//! way for a running session and for the journal of one that was killed:
//!
//! | Type | Is |
//! |---|---|
//! | [`Shelf`] | the chunks of words, in memory or in files |
//! | [`Digest`] | their sums so far, brought up to date on demand |
//! | [`Log`] | one thread's shelf and digest |
//! | [`Ledger`] | frames, and facts about the run |
//! | [`Logbook`] | every log and the ledger |
//! | [`Snapshot`] | a logbook at one moment, which can be saved |
//! | `Excerpt` | its latest frames, for the timer table |

mod accounts;
mod counted;
mod decode;
mod digest;
mod ended;
mod ending;
pub mod event;
mod events;
mod excerpt;
mod folded;
mod frame_sums;
mod lanes;
mod ledger;
mod logbook;
mod mpi_calls;
mod note;
mod repeats;
mod save;
mod scale;
mod shelf;
mod snapshot;
mod stack_table;
mod thread_calls;
mod thread_log;
mod watch;

pub use decode::Event;
pub use digest::Digest;
pub use ending::Ending;
pub use events::Events;
pub(crate) use excerpt::{Bookmark, Excerpt};
pub use ledger::Ledger;
pub use logbook::{Logbook, SampleInbox};
pub use note::{Note, Notebook};
pub use scale::Scale;
pub use shelf::{Position, Segment, Shelf, Stored, Words};
pub use snapshot::Snapshot;
pub use thread_log::Log;
