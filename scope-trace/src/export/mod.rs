//! OpenPFC's frame export. A run with an id is written in schema 3, one without in schema 2.

#[cfg(feature = "hdf5")]
pub mod hdf5;
pub mod json;

use crate::steps::Steps;
use crate::table::units::{count, counted};

/// What the files give as `openpfc_version`: the writer's version.
const WRITER: &str = concat!("scope ", env!("CARGO_PKG_VERSION"));

/// An export of more numbers than this must have one that is not padding among so many.
const MOST_PADDED_NUMBERS: u64 = 10_000_000;
const MOST_PADDING: u64 = 100;

impl Steps {
    /// Says why the run is not exported, if it is not. Each frame has a place for every name, so a
    /// program that makes up names as it goes would fill the disk with zeros.
    pub fn check_padding(&self) -> Result<(), String> {
        let frames = self.total_frames() as u64;
        let numbers = frames.saturating_mul(self.width() as u64);
        let real: u64 = self.ranks().iter().map(|rank| rank.numbers).sum();
        if numbers <= MOST_PADDED_NUMBERS.max(MOST_PADDING * real) {
            return Ok(());
        }
        Err(format!(
            "the frame export gives each of {} a place for all {} and {}: {} numbers, over 99% of \
             them zeros, where the limit is {}; use the same names in every step",
            counted(frames, "frame"),
            counted(self.paths().len() as u64, "path"),
            counted(self.scalars().len() as u64, "scalar"),
            count(numbers),
            count(MOST_PADDED_NUMBERS),
        ))
    }

    /// The numbers in one frame.
    fn width(&self) -> usize {
        self.scalars().len() + 2 * self.paths().len()
    }

    fn schema_version(&self) -> i32 {
        if self.run_id.is_empty() { 2 } else { 3 }
    }
}
