//! The two heat maps over ranks: own time by region, and MPI traffic.

use std::collections::BTreeMap;

use scope_trace::ids::RankId;

use super::columns::Columns;
use super::data::{Balance, BalanceRow, Mpi, Wait};
use super::figures::rounded;
use super::selection::Selection;
use crate::analysis::findings::{Subject, shown};
use crate::analysis::mpi::{MpiUse, WaitKind};

const MOST_ROWS: usize = 24;
const MOST_COLUMNS: usize = 256;
const MATRIX_SIDE: usize = 128;
const MOST_WAITS: usize = 12;

/// A column of several ranks shows the slowest, so that a straggler is not averaged away.
pub fn balance(subject: &Subject, selection: &Selection) -> Option<Balance> {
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
    Some(Balance {
        labels: columns.labels(|index| ranks[index].id),
        rows: rows.collect(),
        per_column: columns.width,
    })
}

pub fn mpi(subject: &Subject, selection: &Selection, analysis: &MpiUse) -> Mpi {
    // A receiver is in the matrix even if its own trace is not in the run.
    let mut ranks = Vec::from_iter(subject.run.ranks().iter().map(|rank| rank.id()));
    ranks.extend(
        analysis
            .traffic
            .iter()
            .flat_map(|pair| [pair.from, pair.to]),
    );
    ranks.sort_unstable();
    ranks.dedup();
    let columns = Columns::new(ranks.len(), MATRIX_SIDE);
    let column = |rank: RankId| columns.of(ranks.partition_point(|&other| other < rank));
    let mut cells = BTreeMap::<_, (u64, u64)>::new();
    for pair in &analysis.traffic {
        let cell = cells
            .entry((column(pair.from), column(pair.to)))
            .or_default();
        *cell = (
            cell.0.saturating_add(pair.count),
            cell.1.saturating_add(pair.bytes),
        );
    }

    let waits = analysis.waits.iter().take(MOST_WAITS).map(|wait| Wait {
        kind: match wait.kind {
            WaitKind::LateSender => "late sender",
            WaitKind::Collective => "collective",
        },
        path: (selection.region(subject.profile.node(wait.node).region()))
            .and_then(|_| selection.path(wait.node)),
        name: wait.path.last().map(|name| shown(name)).unwrap_or_default(),
        time: wait.row_wait_ns,
        share: rounded(wait.share),
        caused_part: rounded(wait.caused_part()),
        cause: wait.caused_by.0,
    });
    let efficiency = analysis.efficiency();
    Mpi {
        figures: vec![
            (
                "Time in MPI, from MPI_Init to MPI_Finalize",
                analysis.share(),
            ),
            ("Load balance", efficiency.load_balance),
            ("Communication efficiency", efficiency.communication),
            ("Parallel efficiency", efficiency.parallel),
        ],
        labels: columns.labels(|index| ranks[index]),
        traffic: cells
            .into_iter()
            .map(|((from, to), (count, bytes))| (from, to, count, bytes))
            .collect(),
        waits: waits.collect(),
    }
}
