//! What files and memory need of the operating system, each with an answer for any other system.

#[allow(unsafe_code)]
mod files;
mod memory;

pub use files::{can_map_safely, check_size_limit, hold_lock, is_locked, is_ours, preallocate};
pub use memory::can_allocate;
