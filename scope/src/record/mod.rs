//! The recorder. Each thread appends words to a log of its own; all else is derived later.
//!
//! Start with `cursor`, which is the whole hot path.

mod chunk;
mod cursor;
mod digest;
mod event;
mod frame_sums;
pub mod journal;
mod ledger;
mod log;
mod recording;
pub(crate) mod registry;
mod save;
mod snapshot;
mod sync;
#[cfg(test)]
mod tests;
pub(crate) mod thread;
mod writer;

pub use chunk::can_allocate;
pub(crate) use ledger::Ledger;
pub(crate) use recording::{Recording, Storage};
pub use snapshot::Snapshot;
pub(crate) use sync::Unpoisoned;
