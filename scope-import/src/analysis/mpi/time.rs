//! How much of each rank's time went to MPI. This needs only totals, so summaries have it too.

use std::ops::Range;

use super::model::RankTime;
use super::names::Routine;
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
                match Routine::of(region) {
                    None => {}
                    // Starting and stopping cost the same however long the run is.
                    Some(Routine::Init) => period.start = stats.last_end,
                    Some(Routine::Finalize) => period.end = stats.first_start,
                    Some(_) => thread_ns = thread_ns.saturating_add(stats.exclusive_ns),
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
                let outside = span.end.saturating_sub(span.start) - overlap(span.clone());
                ns.saturating_sub(outside).max(0)
            }
            (None, None) => overlap(span.clone()),
        };
        RankTime {
            rank: rank.id(),
            run_ns,
            mpi_ns: mpi_ns.min(run_ns),
            has_init: period.start != i64::MIN,
            has_finalize: period.end != i64::MAX,
            period: period.start.max(span.start)..period.end.min(span.end),
        }
    });
    times.collect()
}

/// How much of the run goes to starting and stopping MPI. The ranks leave `MPI_Init` together, so
/// the longest call counts. In `MPI_Finalize` they wait for the last one's work, so the shortest does.
pub(crate) fn setup_ns(run: &Run, profile: &Profile) -> i64 {
    let by_rank = |routine| {
        profile.ranks.iter().map(move |rank| {
            let is_wanted = |node| Routine::of(run.region(profile.node(node).region())) == routine;
            let calls = rank.threads.iter().flatten().filter(|it| is_wanted(it.0));
            calls.fold(0_i64, |sum, (_, stats)| sum.saturating_add(stats.total_ns))
        })
    };
    let start = by_rank(Some(Routine::Init)).max().unwrap_or(0);
    start.saturating_add(by_rank(Some(Routine::Finalize)).min().unwrap_or(0))
}
