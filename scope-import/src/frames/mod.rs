//! Time steps: their export, the slowest of them, and their data for charts.

mod collect;
mod export;
mod inspect;
mod series;
mod slowest;

pub(crate) use collect::FrameRegion;
pub(crate) use export::{ExportArgs, export_hdf5, export_json};
pub(crate) use inspect::{InspectArgs, inspect};
pub(crate) use series::{Series, series};
