//! What the recorder asks of the operating system, each with an answer for any other system.
#![allow(unsafe_code)]

mod files;
mod process;

pub(crate) use files::{can_map_safely, file_size_limit, hold_lock, is_locked, preallocate};
pub(crate) use process::{
    KeepErrno, after_thread_locals, at_exit, host_name, is_main_thread, thread_id, thread_name,
};
