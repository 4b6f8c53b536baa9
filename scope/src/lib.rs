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
//! `scope-import inspect traces` then prints the call tree.
//!
//! A call costs two reads of the processor's counter and 16 bytes, and takes no lock. Outside a
//! [`Session`] it costs one load, and with `--cfg scope_off` nothing.
//!
//! | Feature | Adds |
//! |---|---|
//! | `tracing` | `layer()`, which records spans as regions |
//! | `serde` | `Deserialize` for [`Config`] and [`Profiling`] |
//! | `hdf5` | the frame export as HDF5, at the finish |

#[doc(hidden)]
pub mod analysis;
mod annotate;
mod clock;
mod error;
mod frames;
#[doc(hidden)]
pub mod internal;
mod os;
mod record;
mod region;
mod session;
mod settings;
#[doc(hidden)]
pub mod trace;

pub use annotate::api::*;
#[doc(hidden)]
pub use annotate::private as __private;
pub use error::Error;
pub use frames::api::*;
#[doc(hidden)]
pub use frames::private as __frames;
pub use region::{Guard, Region};
pub use session::{Session, Stats, init};
pub use settings::api::*;
