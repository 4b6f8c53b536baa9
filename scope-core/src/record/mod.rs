//! Connects each thread to the active recording, and gives its log room when that runs out.

mod active;
mod appender;
mod counting;
mod fold;
mod inside;
mod local;
pub mod polls;
pub mod raw;
mod recording;
pub mod registry;
mod shared;
#[cfg(test)]
mod tests;
pub mod thread;
mod writer;

pub use appender::Appender;
pub use counting::{Counters, Meter};
pub use recording::{Recording, Storage, ThreadWatcher};
