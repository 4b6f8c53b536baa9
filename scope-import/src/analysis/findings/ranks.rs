//! The rules about ranks that hold each other up.

use scope_trace::table::units::{counted, duration, percent};

use super::finding::{Finding, Rule};
use super::subject::Subject;
use crate::analysis::mpi::is_mpi;
use crate::analysis::mpi::{MpiUse, WaitKind};

const IMBALANCE: Rule = Rule {
    name: "imbalance",
    label: "Imbalance",
    section: "ranks",
};
const MPI_WAIT: Rule = Rule {
    name: "mpi_wait",
    label: "MPI wait",
    section: "mpi",
};

/// An imbalance or a wait is reported from this part of the run's time.
const LOSS: f64 = 0.05;
/// The slowest rank must also take this many times the mean.
const UNEVEN: f64 = 1.10;

/// The region whose slowest rank is furthest behind the mean.
pub fn imbalance(subject: &Subject) -> Option<Finding> {
    let Subject { run, profile, .. } = subject;
    if subject.ranks() < 2 {
        return None;
    }
    // By region: the most own time of any rank, and that rank.
    let mut slowest = vec![(0, 0); run.regions().len()];
    for (index, rank) in run.ranks().iter().enumerate() {
        for (region, stats) in profile.regions_of_rank(index) {
            let entry = &mut slowest[region as usize];
            if stats.exclusive_ns > entry.0 {
                *entry = (stats.exclusive_ns, rank.id);
            }
        }
    }
    let computing = subject
        .regions
        .iter()
        .filter(|(region, _)| !is_mpi(run.name(*region)));
    let spreads = computing.map(|&(region, stats)| {
        let (most, rank) = slowest[region as usize];
        (
            region,
            rank,
            most as f64,
            subject.per_rank(stats.exclusive_ns),
        )
    });
    let (whole, of) = subject.whole();
    let (region, rank, most, mean) = spreads
        .filter(|&(.., most, mean)| most > UNEVEN * mean && most - mean >= LOSS * whole)
        .max_by(|a, b| (a.2 - a.3).total_cmp(&(b.2 - b.3)))?;

    let headline = format!(
        "Rank {rank} spends {:.0}% longer in {} than the average rank.",
        100.0 * (most / mean - 1.0),
        subject.quoted(region),
    );
    let evidence = format!(
        "Its own time there is {}, against a mean of {} over {}. An even split would save up to {}, {} of {of}.",
        duration(most),
        duration(mean),
        counted(subject.ranks() as u64, "rank"),
        duration(most - mean),
        percent(most - mean, whole),
    );
    Some(Finding {
        rank: Some(rank),
        ..subject.finding(IMBALANCE, Some(region), headline, evidence)
    })
}

/// The call path that lost the most time to late ranks, if all waits together matter.
pub fn mpi_wait(subject: &Subject, mpi: &MpiUse) -> Option<Finding> {
    let whole: f64 = mpi.ranks.iter().map(|rank| rank.run_ns as f64).sum();
    let waited: f64 = mpi.waits.iter().map(|wait| wait.wait_ns as f64).sum();
    let (wait, node, region) = mpi
        .waits
        .iter()
        .filter(|_| waited >= LOSS * whole)
        .find_map(|wait| {
            let node = subject.path_named(&wait.path)?;
            let region = subject.outwards(node).next()?;
            subject.run.shows(region).then_some((wait, node, region))
        })?;

    let reason = match wait.kind {
        WaitKind::LateSender => "for messages that are sent late",
        WaitKind::Collective => "for other ranks to arrive",
    };
    let (name, rank) = (subject.quoted(region), wait.caused_by);
    let headline = format!("{name} waits {reason}, above all for rank {rank}.");
    let evidence = format!(
        "{}{} waited {} per rank, {} of the run, and rank {rank} caused {} of that. \
         All waits together are {}, from MPI_Init to MPI_Finalize.",
        counted(wait.calls, "call"),
        subject
            .callers(node)
            .map(|callers| format!(" under {callers}"))
            .unwrap_or_default(),
        duration(subject.per_rank(wait.wait_ns)),
        percent(wait.wait_ns as f64, whole),
        percent(wait.caused_ns as f64, wait.wait_ns as f64),
        percent(waited, whole),
    );
    let location = subject.location(node);
    let (region, node, rank) = (Some(region), Some(node), Some(rank));
    Some(Finding {
        rule: MPI_WAIT,
        headline,
        evidence,
        region,
        node,
        location,
        rank,
    })
}
