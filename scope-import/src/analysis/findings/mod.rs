//! Says in plain sentences what is worth acting on in a run. Each rule's thresholds stand beside it.
//!
//! A headline says only what the data proves, and its figures are those of the region's row.

mod asleep;
mod callers;
mod cpus;
pub(crate) mod deadlocks;
mod finding;
mod hotspots;
mod lines;
mod memory;
mod mpi;
mod openmp;
mod ranks;
mod regions;
mod serial;
mod setup;
mod sites;
mod steps;
mod subject;
mod subtree;

pub(crate) use finding::{Finding, OTHER_REGIONS, shown};
pub(crate) use lines::add_lines;
pub(crate) use openmp::add_openmp;
pub(crate) use sites::add_sites;
pub(crate) use steps::step_region;
pub(crate) use subject::Subject;

use crate::analysis::idle::Alone;
use crate::analysis::mpi::MpiUse;
use crate::analysis::steps::Series;
use crate::error::Result;

/// Applies every rule, in the order that their findings are shown.
pub(crate) fn find(
    subject: &Subject,
    mpi: Option<&MpiUse>,
    series: Option<&Series>,
    alone: Option<&Alone>,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::from_iter(regions::unrecorded(subject));
    let asleep = asleep::Asleep::of(subject, alone);
    findings.extend(hotspots::hotspots(subject, &asleep));
    findings.extend(asleep.finding(subject));
    findings.extend(ranks::imbalance(subject));
    if let Some(mpi) = mpi {
        mpi::advise_on_hot_calls(subject, mpi, &mut findings);
        findings.extend(mpi::load_imbalance(subject, mpi, &findings));
        findings.extend(mpi::wait(subject, mpi));
        findings.extend(mpi::root_cause(subject, mpi));
    }
    findings.extend(alone.and_then(|alone| serial::serial_region(subject, alone, &asleep)));
    findings.extend(series.and_then(|series| steps::outlier(subject, series)));
    findings.extend(series.and_then(|series| steps::slowing(subject, series)));
    findings.extend(memory::growth(subject)?);
    findings.extend(regions::short_calls(subject));
    findings.extend(cpus::starved(subject));
    findings.extend(setup::too_short(subject));
    Ok(findings)
}
