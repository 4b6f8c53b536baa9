//! What the sampler, the counters and the kernel's account record of real programs, and that
//! those do not notice it.
#![cfg(target_os = "linux")]

mod counted;
mod counters;
mod phases;
mod scheduling;
mod stacks;
mod support;
mod unnoticed;
