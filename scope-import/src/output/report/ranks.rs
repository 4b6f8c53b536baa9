//! The two heat maps over ranks: own time by region, and MPI traffic.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::data::{Balance, BalanceRow, Mpi, Wait};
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
    let row = |region| BalanceRow {
        region,
        own: vec![0; columns.count()],
    };
    let mut rows = Vec::from_iter((0..selection.regions.len().min(MOST_ROWS)).map(row));
    for index in 0..ranks.len() {
        for (region, stats) in subject.profile.regions_of_rank(index) {
            if let Some(row) = selection
                .region(region)
                .and_then(|number| rows.get_mut(number))
            {
                let cell = &mut row.own[columns.of(index)];
                *cell = stats.exclusive_ns.max(*cell);
            }
        }
    }
    Some(Balance {
        labels: columns.labels(|index| ranks[index].id),
        rows,
        per_column: columns.width,
    })
}

pub fn mpi(subject: &Subject, selection: &Selection, analysis: &MpiUse) -> Mpi {
    // A receiver is in the matrix even if its own trace is not in the run.
    let mut ranks = Vec::from_iter(subject.run.ranks().iter().map(|rank| rank.id));
    ranks.extend(
        analysis
            .traffic
            .iter()
            .flat_map(|pair| [pair.from, pair.to]),
    );
    ranks.sort_unstable();
    ranks.dedup();
    let columns = Columns::new(ranks.len(), MATRIX_SIDE);
    let column = |rank: u32| columns.of(ranks.partition_point(|&other| other < rank));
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
        path: (subject.path_named(&wait.path))
            .filter(|&node| {
                subject
                    .outwards(node)
                    .take(1)
                    .all(|region| selection.region(region).is_some())
            })
            .and_then(|node| selection.path(node)),
        name: wait.path.last().map(|name| shown(name)).unwrap_or_default(),
        time: subject.mean(wait.wait_ns),
        cause: wait.caused_by,
    });
    let efficiency = analysis.efficiency();
    Mpi {
        figures: vec![
            ("Time in MPI", analysis.share()),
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
