//! Raw ticks for the hot path, and their conversion to the operating system's nanoseconds.

#[cfg_attr(target_family = "wasm", path = "no_counter.rs")]
mod counter;
#[cfg(test)]
pub(crate) mod fake;
mod monotonic;
mod pace;
mod source;

pub use monotonic::now_ns;
pub(crate) use pace::{Pace, Window};
pub use source::Clock;
