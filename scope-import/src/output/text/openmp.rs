//! The OpenMP part of `inspect`.

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::Table;

use crate::analysis::numbers::{Numbers, View};
use crate::analysis::openmp::OpenMpUse;
use crate::output::openmp::{Listing, listings, overview};

/// Unless `--top` asks for another number. The JSON has every row.
const MOST_ROWS: usize = 10;

pub(super) fn section(numbers: &Numbers, analysis: &OpenMpUse, view: &View) -> String {
    let listings = listings(numbers, analysis, view.top.unwrap_or(MOST_ROWS));
    let tables = listings.into_iter().map(|it| table(numbers, it));
    Vec::from_iter([overview(numbers, analysis)].into_iter().chain(tables)).join("\n")
}

fn table(numbers: &Numbers, listing: Listing) -> String {
    let Listing {
        heads, rows, rest, ..
    } = listing;
    let location = |region| Some(numbers.run.location_of(region?)?.to_string());
    let is_located = rows.iter().any(|row| location(row.region).is_some());
    let aligns = [Left].into_iter().chain(std::iter::repeat(Right));
    let heads = heads.iter().copied().zip(aligns);
    let mut table = Table::new(heads.chain(is_located.then_some(("location", Left))));
    for row in rows {
        table.row(row.cells.into_iter().chain(location(row.region)));
    }
    let rest = rest.map(|rest| format!("{rest}; --json lists all\n"));
    format!("{table}{}", rest.unwrap_or_default())
}
