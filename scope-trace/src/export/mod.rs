//! OpenPFC's frame export. A run with an id is written in schema 3, one without in schema 2.

#[cfg(feature = "hdf5")]
pub mod hdf5;
pub mod json;

use crate::steps::Steps;

/// What the files give as `openpfc_version`: the writer's version.
const WRITER: &str = concat!("scope ", env!("CARGO_PKG_VERSION"));

impl Steps {
    fn schema_version(&self) -> i32 {
        if self.run_id.is_empty() { 2 } else { 3 }
    }
}
