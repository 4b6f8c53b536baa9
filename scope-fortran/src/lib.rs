//! Lets Fortran, C and C++ record into the same trace as Rust.
//!
//! The crate has no Rust API. It holds `module scope_profiler` and the functions of `scope.h`. A
//! Rust host names it once, so that they are linked:
//!
//! ```
//! use scope_fortran as _;
//! ```
//!
//! and compiles its kernels with `scope-fortran-build`. A program with no Rust of its own links
//! `libscope_fortran.a`.
//!
//! | Feature | Adds |
//! |---|---|
//! | `hdf5` | the frame export as HDF5, for a program with no Rust of its own |

mod abi;
mod calls;
mod epoch;
mod handles;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_instrument.rs"
)]
mod instrument;
mod named;
mod names;
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod openmp;
#[cfg(not(all(
    target_os = "linux",
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod openmp {
    /// The hooks rely on glibc's loader.
    pub(crate) fn keep_linked() {}
}
mod overflow;
mod reentry;
mod session;
mod site;
mod slot;
mod status;
mod text;
mod thread;
