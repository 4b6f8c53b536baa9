//! What files and memory need of the operating system, each with an answer for any other system.

#[allow(unsafe_code)]
mod files;
mod memory;
#[allow(unsafe_code)]
mod others;

pub use files::{
    can_map_safely, check_size_limit, hold_lock, is_hole, is_locked, is_ours, preallocate,
};
pub use memory::can_allocate;
pub use others::{has_ended, is_locked_by_writer, pid_space, writer_of};
