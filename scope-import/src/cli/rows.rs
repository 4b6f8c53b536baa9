//! The arguments that shorten a table.

use super::values::percentage;

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Rows {
    /// Show only the N largest rows of each table, and in a tree their callers
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    top: Option<u32>,
    /// Show only rows that take at least this much of the run
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_share: Option<f64>,
}

impl Rows {
    pub(super) fn top(self) -> Option<usize> {
        self.top.map(|rows| rows as usize)
    }

    /// As a fraction.
    pub(super) fn min_share(self) -> Option<f64> {
        self.min_share.map(|percent| percent / 100.0)
    }
}
