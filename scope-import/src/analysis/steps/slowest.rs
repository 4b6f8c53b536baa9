//! Finds the slowest steps, and the region that made each slow. Times are in nanoseconds.
//!
//! The cause is the path whose exclusive time exceeds its usual one by the most, on any rank.
//! What is usual is a rank's mean over the steps that are no slower than the median.

use std::io;

use scope_trace::ids::RankId;
use scope_trace::steps::RankSteps;

use super::series::{Cause, Series, SlowStep, Survey};
use crate::analysis::mpi::is_mpi;
use crate::run::Run;

const LISTED: usize = 10;

/// A path on a rank, or with no path the time outside all regions.
#[derive(Clone, Copy, Default)]
struct Suspect {
    path: Option<usize>,
    rank: RankId,
    own: f64,
    usual: f64,
}

impl Suspect {
    fn excess(&self) -> f64 {
        self.own - self.usual
    }
}

/// What the ranks so far say about one slow step.
#[derive(Clone, Copy, Default)]
struct Case {
    index: usize,
    slowest_rank: Option<RankId>,
    work: Suspect,
    outside: Suspect,
    waiting: Suspect,
}

impl Case {
    /// When one rank is late the others wait for as long, which is only the symptom. They wait in
    /// an MPI region, or outside all regions: at a frame's barrier, or in MPI that is not traced.
    fn culprit(&self) -> Suspect {
        let is_elsewhere = self.work.rank != self.outside.rank;
        let share = if is_elsewhere { 0.5 } else { 1.0 };
        let late = if self.work.excess() >= share * self.outside.excess() {
            self.work
        } else {
            self.outside
        };
        if late.excess() >= self.waiting.excess() / 2.0 {
            late
        } else {
            self.waiting
        }
    }
}

pub(super) fn find(run: &Run, survey: &Survey, series: &Series) -> io::Result<Vec<SlowStep>> {
    let mut order = Vec::from_iter(0..series.steps.len());
    order.sort_by(|&a, &b| series.longest[b].total_cmp(&series.longest[a]));
    let mut cases = Vec::from_iter(order.into_iter().take(LISTED).map(|index| Case {
        index,
        ..Case::default()
    }));
    for rank in survey.steps.ranks() {
        examine(survey, series, rank, &mut cases)?;
    }

    let verdict = |case: Case| {
        let suspect = case.culprit();
        let cause = suspect.path.map(|path| {
            let (name, region) = survey.identify(run, path);
            Cause {
                name,
                region,
                rank: suspect.rank,
                own: suspect.own,
                usual: suspect.usual,
            }
        });
        SlowStep {
            index: case.index,
            rank: case.slowest_rank.unwrap_or_default(),
            cause,
        }
    };
    Ok(cases.into_iter().map(verdict).collect())
}

fn examine(
    survey: &Survey,
    series: &Series,
    rank: &RankSteps,
    cases: &mut [Case],
) -> io::Result<()> {
    let paths = survey.steps.paths();
    // After the paths comes one more place, for the time outside them.
    let outside = paths.len();
    let (mut sums, mut ordinary_steps) = (vec![0.0; outside + 1], 0_u32);
    let mut seen = Vec::new();
    survey.for_each_step(rank, |index, wall, row| {
        let own = (row.active.iter()).map(|&path| (path, row.times[path].exclusive * 1e9));
        let inside: f64 = own.clone().map(|(_, own)| own).sum();
        let own = own.chain([(outside, wall - inside)]);
        if series.longest[index] <= series.median {
            own.clone().for_each(|(path, own)| sums[path] += own);
            ordinary_steps += 1;
        }
        if let Some(at) = cases.iter().position(|case| case.index == index) {
            seen.extend(own.map(|(path, own)| (at, path, own)));
            if wall == series.longest[index] {
                cases[at].slowest_rank.get_or_insert(RankId(rank.rank));
            }
        }
    })?;

    for (at, path, own) in seen {
        let suspect = Suspect {
            path: (path != outside).then_some(path),
            rank: RankId(rank.rank),
            own,
            usual: sums[path] / f64::from(ordinary_steps.max(1)),
        };
        let is_waiting = paths.get(path).is_some_and(|path| is_mpi(path));
        let case = &mut cases[at];
        let strongest = if is_waiting {
            &mut case.waiting
        } else if path == outside {
            &mut case.outside
        } else {
            &mut case.work
        };
        if suspect.excess() > strongest.excess() {
            *strongest = suspect;
        }
    }
    Ok(())
}
