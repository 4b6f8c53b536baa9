//! How much of each rank's time went to MPI. This needs only totals, so summaries have it too.

use std::ops::Range;

use super::model::RankTime;
use super::names::is_routine;
use crate::analysis::profile::Profile;
use crate::run::Run;

pub(super) fn by_rank(run: &Run, profile: &Profile) -> Vec<RankTime> {
    let ranks = run.ranks().iter().zip(&profile.ranks);
    let times = ranks.map(|(rank, shares)| {
        let (mut period, mut mpi_ns) = (i64::MIN..i64::MAX, 0);
        for thread in &shares.threads {
            let mut thread_ns = 0_i64;
            for (node, stats) in thread {
                let region = &run.region(profile.node(*node).region());
                match &*region.name {
                    _ if !is_routine(region) => {}
                    // Starting and stopping cost the same however long the run is.
                    "MPI_Init" | "MPI_Init_thread" => period.start = stats.last_end,
                    "MPI_Finalize" => period.end = stats.first_start,
                    _ => thread_ns = thread_ns.saturating_add(stats.exclusive_ns),
                }
            }
            mpi_ns = mpi_ns.max(thread_ns);
        }
        let overlap = |own: Range<i64>| {
            own.end
                .min(period.end)
                .saturating_sub(own.start.max(period.start))
                .max(0)
        };
        let span = rank.span();
        let run_ns = match (&rank.clip, rank.time_in_window()) {
            (Some(clip), _) => clip.shown_periods().map(overlap).sum(),
            // An imported window has only the sum of its periods.
            (None, Some(ns)) => {
                let outside = span.end.saturating_sub(span.start) - overlap(span);
                ns.saturating_sub(outside).max(0)
            }
            (None, None) => overlap(span),
        };
        RankTime {
            rank: rank.id(),
            run_ns,
            mpi_ns: mpi_ns.min(run_ns),
        }
    });
    times.collect()
}
