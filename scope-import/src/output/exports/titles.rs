//! What the formats call runs and ranks.

use scope_trace::table::units;

use crate::run::{Rank, Run};

/// Such as `rank 3`, after the run's label if that is needed to tell it from others.
pub(super) fn rank_title(runs: &[Run], run: &Run, rank: &Rank) -> String {
    match runs {
        [_] => format!("rank {}", rank.id),
        _ => format!("{}, rank {}", run.label(), rank.id),
    }
}

/// The runs' labels, and how many calls they lack.
pub(super) fn title(runs: &[Run]) -> String {
    let title = |run: &Run| match run.dropped() {
        0 => run.label().to_owned(),
        calls => {
            let calls = units::counted(calls, "call");
            format!("{} ({calls} dropped)", run.label())
        }
    };
    Vec::from_iter(runs.iter().map(title)).join(", ")
}
