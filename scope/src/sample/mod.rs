//! Samples the stack of every thread, in any language, with no help from the program.
//!
//! 1. A thread of ours, the `monitor`, finds the program's threads, and gives each a `source`: a
//!    timer on its time in user code that sends it a signal.
//! 2. The signal's `handler` runs on that thread. It moves to a stack of its own, walks the live
//!    stack (`unwind`), and leaves the raw addresses in the thread's `slot`. It takes no lock and
//!    allocates nothing.
//! 3. The `collector` empties the slots, gives each distinct stack a number (`stacks`), and records
//!    a `Sample` as side data of its thread.
//!
//! Nothing here reads a symbol table. `scope-import` turns addresses into names and lines.
//!
//! The signal comes only while a thread runs its own code, so it never interrupts a system call.
//! Time in the kernel and off the CPU is measured by the kernel's clocks instead (`crate::usage`).
#![allow(unsafe_code)]

mod collector;
mod handler;
mod modules;
mod monitor;
mod sampled;
mod sampler;
mod slot;
mod source;
mod stacks;
mod system;
mod tasks;
mod unwind;

pub(crate) use sampler::Sampler;
