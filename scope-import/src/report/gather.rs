//! Gathers all that a report or a set of plots shows.

use std::time::{Duration, SystemTime};

use super::data::{self, PALETTE, Report};
use super::selection::Selection;
use super::source::{self, Root};
use super::timeline::{Detail, timeline};
use super::{ranks, regions, runs, steps};
use crate::error::Result;
use crate::findings::{self, Finding, Rule, Subject, shown};
use crate::profile::Durations;
use crate::run::Run;
use crate::{frames, mpi};

pub struct Options<'a> {
    pub frame_region: Option<&'a str>,
    pub detail: Detail,
    /// Without all of their ranks, runs say nothing about scaling.
    pub has_all_ranks: bool,
    /// Without it, no source is read.
    pub root: Option<&'a Root>,
}

/// The report on `run`, compared with the `earlier` runs if there are any.
pub fn gather(run: &Run, earlier: &[Run], options: &Options) -> Result<Report> {
    let mut durations = Durations::default();
    let profile = run.profile_with(
        |_, _| Durations::default(),
        |visited| {
            durations.add(visited.visitor);
            Ok(())
        },
    )?;
    let subject = Subject::new(run, &profile);
    let mpi = mpi::analyse(run, &profile)?;
    let frame_region = options
        .frame_region
        .or_else(|| findings::guess_frame_region(&subject));
    let series = frames::series(run, frame_region)?;
    let findings = findings::find(&subject, mpi.as_ref(), series.as_ref())?;
    let selection = Selection::new(&subject, &findings);
    let (regions, wanted) = regions::regions(
        &subject,
        &selection,
        &durations.into_histograms(run.regions().len()),
    );
    let featured = Vec::from_iter(findings.iter().filter_map(|finding| finding.rank));

    Ok(Report {
        wall: subject.wall_ns(),
        recorded: subject.recorded_per_rank().round() as i64,
        ranks: subject.ranks(),
        palette: PALETTE,
        findings: findings
            .into_iter()
            .map(|finding| linked(finding, &selection))
            .collect(),
        regions,
        timeline: timeline(run, &selection, &featured, options.detail)?,
        steps: series.map(|series| steps::steps(&series, &selection)),
        step_region: frame_region.map(shown),
        balance: ranks::balance(&subject, &selection),
        mpi: mpi.map(|analysis| ranks::mpi(&subject, &selection, &analysis)),
        runs: (!earlier.is_empty())
            .then(|| runs::compare(earlier, &subject, &selection, options.has_all_ranks))
            .transpose()?,
        files: options.root.map_or(Vec::new(), |root| {
            source::embed(&wanted, root, start_of(run))
        }),
        paths: selection.paths,
        left_out: selection.notice,
    })
}

fn linked(finding: Finding, selection: &Selection) -> data::Finding {
    let (label, section) = match finding.rule {
        Rule::Unrecorded => ("Unrecorded", "timeline"),
        Rule::Hotspot => ("Hotspot", "tree"),
        Rule::Imbalance => ("Imbalance", "ranks"),
        Rule::MpiWait => ("MPI wait", "mpi"),
        Rule::Serial => ("Serial", "timeline"),
        Rule::OutlierStep => ("Slow step", "steps"),
        Rule::SlowingSteps => ("Slowing", "steps"),
        Rule::MemoryGrowth => ("Memory", "steps"),
        Rule::ShortCalls => ("Too short", "durations"),
    };
    data::Finding {
        label,
        section,
        region: finding.region.and_then(|region| selection.region(region)),
        path: finding.node.and_then(|node| selection.path(node)),
        headline: finding.headline,
        evidence: finding.evidence,
    }
}

/// When the run began, or failing that, when its first file was written.
fn start_of(run: &Run) -> Option<SystemTime> {
    let anchors = run.ranks().iter().filter_map(|rank| rank.wall_anchor);
    match anchors
        .filter_map(|anchor| u64::try_from(anchor.unix_ns).ok())
        .min()
    {
        Some(ns) => Some(SystemTime::UNIX_EPOCH + Duration::from_nanos(ns)),
        None => run.written(),
    }
}
