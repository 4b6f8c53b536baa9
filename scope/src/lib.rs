//! An instrumenting profiler for programs that mix Rust and Fortran.
//!
//! ```
//! #[scope::profile] // named by its path
//! fn step() {
//!     scope::region!("step/halo"); // lasts to the end of the block
//! }
//!
//! fn main() -> Result<(), scope::Error> {
//! #   let directory = tempfile::tempdir().unwrap();
//! #   std::env::set_current_dir(&directory).unwrap();
//!     let session = scope::init("traces/profile")?;
//!     step();
//!     session.finish() // writes traces/profile_rank00000.spt
//! }
//! ```
//!
//! `scope inspect traces` then prints the call tree.
//!
//! A call costs two reads of the processor's counter and 16 bytes, and takes no lock. Outside a
//! [`Session`] it costs one load, and with `--cfg scope_off` nothing.
//!
//! A library that only carries annotations should depend on `scope-core` instead.
//!
//! | Feature | Adds |
//! |---|---|
//! | `tracing` | `layer()`, which records spans as regions |
//! | `rayon` | `ProfileIterator`, which puts the work of a parallel loop under its caller |
//! | `serde` | `Deserialize` for [`Config`] and [`FrameOptions`] |
//! | `hdf5` | the frame export as HDF5, at the finish; it needs the HDF5 library |
#![cfg_attr(docsrs, feature(doc_cfg))]

mod attribute;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_code.rs"
)]
mod code;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_counters.rs"
)]
mod counters;
mod error;
mod frames;
#[cfg(unix)]
mod helper;
#[doc(hidden)]
pub mod internal;
#[cfg(feature = "tracing")]
mod layer;
#[cfg(feature = "rayon")]
mod parallel;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_sample.rs"
)]
mod sample;
mod session;
mod settings;
#[cfg_attr(
    not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    path = "no_usage.rs"
)]
mod usage;

pub use attribute::profile;
pub use error::Error;
pub use frames::{Frame, assign_time, frame, record_time};
#[cfg(feature = "tracing")]
pub use layer::{layer, qualified_layer};
#[cfg(feature = "rayon")]
pub use parallel::{ProfileIterator, ProfiledIterator};
#[doc(hidden)]
pub use scope_core::__private;
#[doc(inline)]
pub use scope_core::{Adoption, Guard, Parent, ProfileFuture, Profiled, Region, region};
#[doc(inline)]
pub use scope_trace::{steps::TableOptions, table::Across};
pub use session::{Session, Stats, init};
pub use settings::{Config, ExportFormat, FrameOptions, Profiling};
