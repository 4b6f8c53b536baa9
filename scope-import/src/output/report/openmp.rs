//! The report's section about OpenMP.

use serde::Serialize;

use super::breakdown::{Breakdown, Use};
use super::figures::rounded;
use super::selection::Selection;
use super::words::typeset;
use crate::analysis::numbers::Numbers;
use crate::analysis::openmp::{OpenMpUse, ParallelRegion};
use crate::output::openmp::{Line, Listing, listings, overview};

const MOST_ROWS: usize = 24;

#[derive(Serialize)]
pub struct OpenMp {
    #[serde(skip)]
    pub overview: String,
    figures: Vec<(&'static str, f64)>,
    breakdown: Breakdown,
    tables: Vec<Table>,
}

#[derive(Serialize)]
struct Table {
    title: &'static str,
    meaning: &'static str,
    heads: &'static [&'static str],
    /// The region that the first cell names, and the cells.
    rows: Vec<(Option<usize>, Vec<String>)>,
    /// Says how many rows are left out, if any are.
    rest: Option<String>,
}

pub fn openmp(numbers: &Numbers, selection: &Selection, analysis: &OpenMpUse) -> OpenMp {
    let row = |Line { region, mut cells }| {
        (cells.iter_mut().skip(1)).for_each(|figure| *figure = typeset(figure));
        (region.and_then(|it| selection.region(it)), cells)
    };
    let table = |listing: Listing| Table {
        title: listing.title,
        meaning: listing.meaning,
        heads: listing.heads,
        rows: listing.rows.into_iter().map(row).collect(),
        rest: listing.rest,
    };
    let figures = [
        ("Serial share", analysis.serial_share()),
        ("Load balance in parallel regions", analysis.load_balance()),
        ("Waiting in parallel regions", analysis.wait_share()),
        ("Parallel efficiency", analysis.hybrid.parallel),
    ];
    let listings = listings(numbers, analysis, MOST_ROWS);
    OpenMp {
        overview: overview(numbers, analysis),
        figures: Vec::from(figures.map(|(name, share)| (name, rounded(share)))),
        breakdown: breakdown(analysis),
        tables: listings.into_iter().map(table).collect(),
    }
}

/// The mean thread's time.
fn breakdown(analysis: &OpenMpUse) -> Breakdown {
    let sum = |of: fn(&ParallelRegion) -> f64| analysis.regions.iter().map(of).sum::<f64>();
    let (work, wait) = (sum(|it| it.work.mean_ns), sum(ParallelRegion::wait_ns));
    let mut parts = vec![
        ("Parallel work", Use::Work, work),
        ("Waiting for other threads", Use::Wait, wait),
        ("Serial", Use::Serial, analysis.serial_ns),
    ];
    if analysis.has_mpi {
        let rest = analysis.base_ns - analysis.serial_ns - work - wait;
        parts.push(("MPI between parallel regions", Use::Overhead, rest));
    }
    Breakdown::new(format!("Of {}", analysis.base()), analysis.base_ns, &parts)
}
