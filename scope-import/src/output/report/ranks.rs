//! The heat map of own time by rank and region.

use super::columns::Columns;
use super::data::{Balance, BalanceRow, OutsideMpi};
use super::figures::rounded;
use super::selection::Selection;
use crate::analysis::findings::Subject;
use crate::analysis::mpi::MpiUse;

const MOST_ROWS: usize = 24;
const MOST_COLUMNS: usize = 256;

/// A column of several ranks shows the slowest, so that a straggler is not averaged away.
pub fn balance(subject: &Subject, selection: &Selection, mpi: Option<&MpiUse>) -> Option<Balance> {
    let ranks = subject.run.ranks();
    if ranks.len() < 2 || selection.regions.is_empty() {
        return None;
    }
    let columns = Columns::new(ranks.len(), MOST_COLUMNS);
    let shown = &selection.regions[..selection.regions.len().min(MOST_ROWS)];
    let slowest = |own: &[f64]| own.iter().copied().fold(0.0, f64::max).round_ties_even() as i64;
    let rows = subject.numbers.own_by_rank(shown).into_iter().enumerate();
    let rows = rows.map(|(region, own)| BalanceRow {
        region,
        own: own.chunks(columns.width).map(slowest).collect(),
    });
    let outside = |mpi: &MpiUse| {
        let times = Vec::from_iter(mpi.ranks.iter().map(|rank| rank.outside_ns() as f64));
        let mean = times.iter().sum::<f64>() / times.len() as f64;
        OutsideMpi {
            own: times.chunks(columns.width).map(slowest).collect(),
            mean: mean.round_ties_even() as i64,
            imbalance: rounded((slowest(&times) as f64 - mean) / mean.max(1.0)),
        }
    };
    Some(Balance {
        outside_mpi: mpi.map(outside),
        labels: columns.labels(|index| ranks[index].id),
        rows: rows.collect(),
        per_column: columns.width,
    })
}
