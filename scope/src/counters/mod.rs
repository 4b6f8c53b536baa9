//! Counts events in each call: CPU time, page faults, and whatever `perf_event_open` offers.
//!
//! A session's `plan` holds the events that the machine has. Each thread that records then gets a
//! `meter`, and `scope-core` logs its readings at both edges of a call.
#![allow(unsafe_code)]

mod meter;
mod perf;
mod plan;

pub(crate) use perf::PerfAttributes;
pub(crate) use plan::start;
