//! Connects each thread to the active recording, and gives its log room when that runs out.

mod recording;
pub mod registry;
#[cfg(test)]
mod tests;
pub mod thread;
mod writer;

pub use recording::{Recording, Storage};
