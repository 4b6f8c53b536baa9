//! What makes a comparison doubtful, without being a reason to refuse it.

use scope_trace::table::units::{duration, percent};

use super::comparison::Comparison;
use crate::analysis::scheduling;
use crate::run::Run;

/// Budgets are often no more than this, so less will do than for a finding.
const QUEUED_SHARE: f64 = 0.05;

/// One sentence for each. `runs` come with the names of their sides. Only wall times grow while a
/// thread waits for a CPU: counters and samples stand still.
pub(super) fn doubts<'a>(
    runs: impl Iterator<Item = (&'static str, &'a Run)>,
    shows_wall_time: bool,
    comparison: &Comparison,
) -> Vec<String> {
    let mut doubts = Vec::new();
    for (side, run) in runs.filter(|_| shows_wall_time) {
        if let Some((rank, load)) = scheduling::most_starved(run, QUEUED_SHARE) {
            let whose = match run.ranks().len() {
                1 => "its threads".to_owned(),
                _ => format!("the threads of rank {}", rank.id),
            };
            doubts.push(format!(
                "the {side} ({}) was descheduled: {whose} waited {} for a CPU, {} of the time that \
                 they were ready to run, so its times are too long",
                run.label(),
                duration(load.queued_ns),
                percent(load.queued_share(), 1.0),
            ));
        }
    }
    doubts.extend(
        comparison.undercounted.map(|name| {
            format!("some calls of {name:?} were not counted, so its figure is too low")
        }),
    );
    doubts
}
