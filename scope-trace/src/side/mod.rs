//! What travels beside the calls: MPI messages, the ends of futures, samples and more.
//!
//! All of it takes one road, as [`Record`]s that say their kind and their length. The log, the
//! journal, the `.spx` file and the HDF5 profile pass records on without looking inside, so they
//! also carry kinds that this build does not know. A summary keeps only each kind's [`Total`]s.
//!
//! A thread records a value with `scope_core::record::thread::side(&value)`, and an analysis gets
//! it back with `rank.side::<Message>(thread)`. A new kind is one file here that implements
//! [`Side`], and one line in `kinds`. `future` is the shortest example.

mod awaited;
mod beyond;
mod caller;
mod communicator;
mod counts;
mod future;
mod kinds;
mod link;
mod message;
mod open;
mod overflow;
mod polls;
mod record;
mod sample;
mod thread_time;

pub use awaited::{Awaited, Need};
pub use beyond::Beyond;
pub use caller::{CallSite, Caller};
pub use communicator::Communicator;
pub use counts::{CountedCall, Counts, EdgeReading, FoldedCounts, Reading, Values};
pub use future::{FutureEnd, Invocations};
pub use kinds::Totals;
pub(crate) use kinds::add as add_total;
pub use link::{Adopted, ForkId, Link, LinkStep, is_wait};
pub use message::{Message, MessageKind, Traffic};
pub use open::{OpenCall, StillOpen};
pub use overflow::{Overflow, OverflowAt};
pub use polls::Polls;
pub use record::{Kind, Record, Side, Total};
pub use sample::{Sample, SampleCount};
pub use thread_time::{ThreadTime, ThreadTimes};
