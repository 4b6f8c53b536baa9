//! What `inspect` prints: the heading, the main table, and a section for each analysis.

use std::io::{self, Write};

use super::{
    findings, flat, hang, heading, mpi, openmp, samples, steps, threads, throttled, tree,
    unfinished,
};
use crate::analysis::examination::Examination;
use crate::analysis::numbers::{Numbers, Threads, View};
use crate::analysis::profile::Profile;
use crate::output::sources::Root;
use crate::run::Run;

/// `callees` asks for the tree of sampled functions, or for the named part of it.
/// Hot lines are quoted from the files under `root`.
pub(crate) fn write(
    out: &mut dyn Write,
    examination: &Examination,
    view: &View,
    callees: Option<Option<&str>>,
    root: &Root,
) -> io::Result<()> {
    let Examination {
        run,
        profile,
        durations,
        mpi,
        series,
        ..
    } = examination;
    let numbers = Numbers::new(run, profile);
    heading::print(out, run)?;
    if view.is_flat {
        flat::print(out, run, profile, durations, view)?;
    } else {
        tree::print(out, run, profile, view)?;
    }
    flat::print_futures(out, &numbers)?;
    if let Some(sampled) = &examination.samples {
        let callees = callees.map(|name| samples::callees(&numbers, sampled, view, name));
        let sections = callees
            .into_iter()
            .chain(samples::sections(&numbers, sampled, view, root));
        for section in sections.filter(|section| !section.is_empty()) {
            write!(out, "\n{section}")?;
        }
    }
    let sections = [
        (view.threads == Threads::Each).then(|| threads::section(run, view)),
        Some(unfinished::section(run)),
        throttled::section(run),
        Some(hang::section(&examination.hang)),
        mpi.as_ref()
            .map(|mpi| mpi::section(run, mpi, &examination.sites, view)),
        (examination.openmp.as_ref()).map(|it| openmp::section(&numbers, it, view)),
        series
            .as_ref()
            .filter(|_| view.lists_steps)
            .map(|series| steps::section(&numbers, series)),
        Some(findings::regions(&numbers, &examination.findings)),
        Some(findings::section(examination)),
    ];
    let mut sections = sections
        .into_iter()
        .flatten()
        .filter(|section| !section.is_empty());
    sections.try_for_each(|section| write!(out, "\n{section}"))
}

/// What `inspect` begins with when it is given no options.
pub(crate) fn write_tree(out: &mut dyn Write, run: &Run, profile: &Profile) -> io::Result<()> {
    heading::print(out, run)?;
    tree::print(out, run, profile, &View::default())
}
