//! Records OpenMP's parallel regions, tasks and waits in a program that was not edited for it.
//!
//! LLVM's runtime reports them through OMPT, the standard's interface for tools (`ompt`). GCC's has
//! no such interface, so we stand between the program and its entry points (`gomp`). Both tell
//! `member`, which does the recording. A region of two threads becomes:
//!
//! ```text
//! main    [omp parallel sweep:12 .........................................]
//!          [omp work sweep:12 ........................................]
//!                             [[sweep:20 barrier wait]]
//! worker     [omp work sweep:12 ...................................]
//! ```
//!
//! No runtime tells a worker when the closing barrier ends. That wait is therefore no call, but
//! the rest of `omp parallel` after the thread's `omp work`.
#![allow(unsafe_code)]

#[macro_use]
mod assembly;
mod by_address;
mod gomp;
mod member;
mod ompt;

/// A linker takes from a static library only what is called, and the program's calls may have
/// been settled by a runtime that came earlier on its command line.
pub(crate) fn keep_linked() {
    gomp::keep_linked();
    ompt::keep_linked();
}
