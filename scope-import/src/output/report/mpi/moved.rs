//! The data that was moved: by call path, by size, and between each pair of ranks.

use std::collections::BTreeMap;

use scope_trace::ids::RankId;

use super::data::{MOST_ROWS, Pair, Rows, Volume};
use super::names::Names;
use crate::analysis::findings::shown;
use crate::analysis::mpi::{MpiUse, SizeClass};
use crate::output::report::columns::Columns;
use crate::run::Run;

const MATRIX_SIDE: usize = 128;

pub fn volumes(names: Names, mpi: &MpiUse) -> Rows<Volume> {
    let rows = mpi.volumes.iter().flat_map(|it| &it.rows);
    let rows = Vec::from_iter(rows.filter(|row| row.bytes > 0 && names.shows(row.node)));
    let rows = rows.into_iter().map(|row| Volume {
        call: names.of_path(row.node),
        kind: row.kind.label(),
        communicator: shown(row.communicator.as_deref().unwrap_or("others")),
        bytes: row.bytes,
        count: row.count,
    });
    Rows::first(MOST_ROWS, rows)
}

pub fn sizes(mpi: &MpiUse) -> Vec<(u64, u64, u64)> {
    let sizes = mpi.volumes.as_ref().map_or(&[][..], |it| &it.sizes);
    let classes = sizes.chunk_by(|a, b| a.from_bytes == b.from_bytes);
    let sums = classes.map(|kinds| {
        let sum = |of: fn(&SizeClass) -> u64| kinds.iter().map(of).fold(0, u64::saturating_add);
        (kinds[0].from_bytes, sum(|it| it.count), sum(|it| it.bytes))
    });
    sums.collect()
}

/// The names of the matrix's columns, and its cells.
pub fn matrix(run: &Run, mpi: &MpiUse) -> (Vec<String>, Vec<Pair>) {
    // A receiver is in the matrix even if its own trace is not in the run.
    let mut ranks = Vec::from_iter(run.ranks().iter().map(|rank| rank.id()));
    ranks.extend(mpi.traffic.iter().flat_map(|pair| [pair.from, pair.to]));
    ranks.sort_unstable();
    ranks.dedup();
    let columns = Columns::new(ranks.len(), MATRIX_SIDE);
    let column = |rank: RankId| columns.of(ranks.partition_point(|&other| other < rank));
    let mut cells = BTreeMap::<_, (u64, u64)>::new();
    for pair in &mpi.traffic {
        let cell = cells.entry((column(pair.from), column(pair.to)));
        let (count, bytes) = cell.or_default();
        *count = count.saturating_add(pair.count);
        *bytes = bytes.saturating_add(pair.bytes);
    }
    let cells = cells.into_iter();
    let cells = cells.map(|((from, to), (count, bytes))| (from, to, count, bytes));
    (columns.labels(|index| ranks[index]), cells.collect())
}
