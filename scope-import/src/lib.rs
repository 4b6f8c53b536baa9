//! Reads the traces and HDF5 profiles of a [`Run`], at any size, and adds up their calls.
//!
//! This loads a run and walks its call tree:
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures"))?;
//! let run = scope_import::Run::open(["cloverleaf/base"])?;
//! let profile = run.profile()?;
//! for (node, depth) in profile.depth_first() {
//!     let node = profile.nodes()[node as usize];
//!     let (name, seconds) = (run.name(node.region), node.stats.total_ns as f64 / 1e9);
//!     println!("{:indent$}{name}: {seconds:.3} s", "", indent = 2 * depth);
//! }
//! # assert_eq!(profile.regions().len(), 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Rank::calls`] streams the single calls of a thread.

#[doc(hidden)]
pub mod cli;
mod compare;
mod error;
mod export;
mod findings;
mod frames;
mod import;
mod input;
mod inspect;
mod mpi;
mod output;
mod plot;
mod profile;
mod progress;
mod recover;
mod report;
mod run;

pub use error::{Error, Result};
pub use profile::Profile;
pub use run::{Calls, Rank, Run, Thread};
#[doc(inline)]
pub use scope::analysis::{Node, Stats};
#[doc(inline)]
pub use scope::trace::{Call, Location, RegionInfo};
