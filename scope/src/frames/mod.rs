//! Time steps: recording them, and the export and the table that are made of them.
//!
//! `guard` and `open` record. Afterwards each rank's `part` goes into `steps`, which `export` and
//! `table` read; `publish` decides which of those to make, and `gather` on which rank.

mod declared;
mod export;
mod gather;
mod guard;
mod memory;
mod open;
mod part;
mod publish;
mod room;
mod steps;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use declared::WALL_STEP;
pub(crate) use publish::{on_finish, on_start};

pub(crate) mod api {
    pub use super::guard::{Frame, frame};
    pub use super::open::{assign_time, record_time};
}

/// What our other crates need of frames.
pub mod private {
    pub use super::declared::{DEFAULT_SCALARS, Declared, WALL_STEP};
    #[cfg(feature = "hdf5")]
    pub use super::export::hdf5;
    pub use super::export::json;
    pub use super::gather::{export_gathered, gather_blob, mpi_attach};
    pub use super::open::{
        begin, declare_paths, declare_scalars, end, has_barrier, set, set_elapsed, set_heap,
    };
    pub use super::publish::{report, table_options};
    pub use super::steps::{RankBuilder, RankSteps, Row, Spool, Steps, clean_path};
}
