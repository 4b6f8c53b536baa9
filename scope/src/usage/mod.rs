//! The kernel's account of the process: where each thread's time went, and what it had to run on.
//!
//! The kernel keeps it anyway, so it costs the calls nothing. A thread's `account` is read in one
//! of two rhythms. The sampler cuts it into stretches, which a window can divide. Without the
//! sampler, the `accountant` reads it whole: when the thread ends, and when the trace is saved.
#![allow(unsafe_code)]

mod account;
mod accountant;
mod clocks;
mod kernel;

pub(crate) use account::Account;
pub(crate) use accountant::Accountant;
pub(crate) use clocks::{CpuClock, Tid, process_cpu_ns, this_thread, tick_ns};
pub(crate) use kernel::{own_usage, status_field, task_file, thread_name, threads};
