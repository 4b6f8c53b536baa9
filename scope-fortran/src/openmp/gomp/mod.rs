//! Stands between a program and GCC's OpenMP runtime.
//!
//! GCC moves the body of a parallel region or a task into a function of its own, and hands that
//! to an entry point such as `GOMP_parallel`. We define those entry points, hand the real ones a
//! function that records and then calls the body, and time the ones that wait. Every entry point
//! that `entries` does not list goes straight to the runtime.

mod archive;
mod bodies;
mod bound;
mod entries;
mod hooks;
mod library;
mod runtime;
mod tasks;

pub(super) fn keep_linked() {
    hooks::keep_linked();
    runtime::keep_linked();
}
