//! What we need of the operating system, each with an answer for any other system.
#![allow(unsafe_code)]

#[cfg_attr(
    not(all(target_os = "linux", target_pointer_width = "64")),
    path = "no_caller.rs"
)]
mod caller;
mod caller_kind;
mod files;
mod latch;
mod memory;
mod others;
mod sanitizers;
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
mod segment;
mod shield;
mod signals;
mod stack;
mod stderr;

pub use caller::caller;
pub use caller_kind::Caller;
pub use files::{
    HeldLock, can_map_safely, check_size_limit, is_hole, is_locked, is_ours, open, preallocate,
    start_writeback,
};
pub use latch::{Latch, Reading, Writing};
pub use memory::{can_allocate, push_whole, reserve_one};
pub use others::{has_ended, is_locked_by_writer, pid_space, writer_of};
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub use segment::{Segment, segment_of};
pub use shield::{KeepErrno, interrupted_allocator, is_shielded, shielded};
pub use signals::BlockedSignals;
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub use stack::run_on_stack;
pub use stderr::say;
