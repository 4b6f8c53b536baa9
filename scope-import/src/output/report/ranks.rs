//! The heat map of own time by rank and region.

use super::columns::Columns;
use super::data::{Balance, BalanceRow, OutsideMpi};
use super::figures::rounded;
use super::selection::Selection;
use crate::analysis::findings::Subject;
use crate::analysis::mpi::MpiUse;

const MOST_ROWS: usize = 24;
const MOST_COLUMNS: usize = 256;
/// A rank gets the full colour only if it is this part of the run from the mean, so that a balanced
/// run looks calm.
const LEAST_FULL_SHARE: f64 = 0.1;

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
            slowest: (mpi.ranks.chunks(columns.width))
                .filter_map(|ranks| ranks.iter().rev().max_by_key(|it| it.outside_ns()))
                .map(|it| it.rank.0)
                .collect(),
            mean: mean.round_ties_even() as i64,
            imbalance: rounded((slowest(&times) as f64 - mean) / mean.max(1.0)),
        }
    };
    let (rows, outside_mpi) = (Vec::from_iter(rows), mpi.map(outside));
    // One scale for all rows, so that a large ratio in a tiny region does not outshine what costs time.
    let means = (rows.iter().zip(shown)).map(|(row, it)| (&row.own, it.own.whole_ns()));
    let means = means.chain(outside_mpi.iter().map(|it| (&it.own, it.mean)));
    let distances = means.flat_map(|(own, mean)| {
        own.iter()
            .map(move |it| it.saturating_sub(mean).saturating_abs())
    });
    let least = (LEAST_FULL_SHARE * subject.numbers.run_ns as f64) as i64;
    Some(Balance {
        full: distances.fold(least.max(1), i64::max),
        outside_mpi,
        labels: columns.labels(|index| ranks[index].id),
        rows,
        per_column: columns.width,
    })
}
