//! The report's section about OpenMP.

use super::data::{OpenMp, OpenMpTable};
use super::selection::Selection;
use crate::analysis::numbers::Numbers;
use crate::analysis::openmp::OpenMpUse;
use crate::output::openmp::{Line, Listing, listings, overview};

const MOST_ROWS: usize = 24;

pub fn openmp(numbers: &Numbers, selection: &Selection, analysis: &OpenMpUse) -> OpenMp {
    let row = |Line { region, cells }| (region.and_then(|it| selection.region(it)), cells);
    let table = |Listing { heads, rows, rest }| OpenMpTable {
        heads,
        rows: rows.into_iter().map(row).collect(),
        rest,
    };
    let listings = listings(numbers, analysis, MOST_ROWS);
    OpenMp {
        overview: overview(numbers, analysis),
        figures: vec![
            ("Serial share", analysis.serial_share()),
            ("Load balance in parallel regions", analysis.load_balance()),
            ("Waiting in parallel regions", analysis.wait_share()),
            ("Parallel efficiency", analysis.hybrid.parallel),
        ],
        tables: listings.into_iter().map(table).collect(),
    }
}
