//! The two heat maps over ranks: own time by region, and MPI traffic.

use std::collections::BTreeMap;

use scope_trace::ids::RankId;

use super::columns::Columns;
use super::data::{Balance, BalanceRow, Mpi, OutsideMpi, Wait};
use super::figures::rounded;
use super::selection::Selection;
use crate::analysis::findings::{Subject, shown};
use crate::analysis::mpi::MpiUse;
use crate::analysis::sites::Site;
use crate::output::mpi as shared;

const MOST_ROWS: usize = 24;
const MOST_COLUMNS: usize = 256;
const MATRIX_SIDE: usize = 128;
const MOST_WAITS: usize = 12;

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

pub fn mpi(subject: &Subject, selection: &Selection, analysis: &MpiUse, sites: &[Site]) -> Mpi {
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
        kind: wait.kind.label(),
        path: (selection.region(subject.profile.node(wait.node).region()))
            .and_then(|_| selection.path(wait.node)),
        name: wait.path.last().map(|name| shown(name)).unwrap_or_default(),
        time: wait.row_wait_ns,
        share: rounded(wait.share),
        caused_part: rounded(wait.caused_part()),
        cause: wait.caused_by.0,
        root: wait.root_rank.0,
        root_part: rounded(wait.root_part()),
    });
    let efficiency = analysis.efficiency();
    let run = subject.run;
    let tables = [
        shared::split(analysis),
        shared::sites(run, sites, MOST_WAITS),
        shared::causes(run, analysis, MOST_WAITS),
        shared::critical_path(run, analysis, MOST_WAITS),
        shared::volumes(run, analysis, MOST_WAITS),
        shared::sizes(analysis),
    ];
    let scope = shared::efficiency_scope(analysis).map(|it| format!(", {it}"));
    Mpi {
        hint: format!(
            "Time in MPI is a share of {}. Parallel efficiency is load balance times communication efficiency{}.",
            shared::base(run, analysis),
            scope.unwrap_or_default(),
        ),
        notices: shared::caveats(run, analysis),
        tables: tables.into_iter().flatten().collect(),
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
