//! What the sampler records of real programs, and that they do not notice it.
#![cfg(target_os = "linux")]

mod phases;
mod stacks;
mod support;
mod unnoticed;
