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

/// The runs' labels, each with its window, an early ending, the calls it lacks and its samples.
pub(super) fn title(runs: &[Run]) -> String {
    let title = |run: &Run| {
        let window = run.window().map(|window| format!(" (window: {window})"));
        let ending = run.early_ending().map(|ending| format!(" ({ending})"));
        let dropped = (run.dropped() > 0)
            .then(|| format!(" ({} dropped)", units::counted(run.dropped(), "call")));
        let samples = units::counted(run.sample_count(), "sample");
        let samples = run
            .is_sampled()
            .then(|| format!(" (functions estimated from {samples})"));
        [
            Some(run.label().to_owned()),
            window,
            ending,
            dropped,
            samples,
        ]
        .into_iter()
        .flatten()
        .collect::<String>()
    };
    Vec::from_iter(runs.iter().map(title)).join(", ")
}
