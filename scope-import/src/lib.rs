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
//! [`Profile::regions_of_rank`] and its neighbours give one rank or one thread, and [`Rank::calls`]
//! streams the single calls of a thread.
//!
//! # Features
//!
//! `cli`, which is on by default, is the `scope-import` command with its exports, reports and
//! plots. A program that only reads runs builds much less with `default-features = false`.
//!
//! `static` builds HDF5 from its source, which takes CMake 3.26, in place of the system's library.

// The model and the analyses hold much that only the commands ask for. The default build checks it.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The folders, in the order that data flows. Each uses only those before it.
mod input;
mod run;

mod analysis;

#[cfg(feature = "cli")]
mod output;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod error;
mod name;
mod progress;
#[cfg(unix)]
mod rescue;
/// Other systems have no signals to catch.
#[cfg(not(unix))]
mod rescue {
    pub(crate) fn enable() {}
    pub(crate) fn distrust(_: &std::path::Path, _: u64) {}
    pub(crate) struct Leftover;
    impl Leftover {
        pub(crate) fn watch(_: &std::path::Path) -> Self {
            Self
        }
    }
}

pub use analysis::profile::Profile;
pub use error::{Error, Result};
pub use run::{Calls, Rank, Run, Thread};
#[doc(inline)]
pub use scope_trace::tree::{Node, Stats};
#[doc(inline)]
pub use scope_trace::{Call, Location, RegionInfo};
