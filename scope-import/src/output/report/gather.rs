//! Gathers all that a report or a set of plots shows.

use std::time::{Duration, SystemTime};

use super::data::{self, PALETTE, Report};
use super::samples::{self, Sampled};
use super::selection::Selection;
use super::source::{self, Root, Wishes};
use super::timeline::timeline;
use super::waiting::waiting;
use super::words::typeset;
use super::{files, nested, openmp, ranks, regions, runs, sites, steps};
use crate::analysis::compare::{Reading, Study};
use crate::analysis::examination::{Examination, Questions};
use crate::analysis::findings::{Finding, Subject, shown};
use crate::analysis::numbers::Numbers;
use crate::analysis::timeline::{Detail, LaneReducer};
use crate::error::Result;
use crate::run::Run;

pub struct Options<'a> {
    pub frame_region: Option<&'a str>,
    pub detail: Detail,
    /// Without it, no source is read.
    pub root: Option<&'a Root>,
    /// Whether to add the tree with inferred parents, for which the calls are read again.
    pub offers_nesting: bool,
    /// What runs of different sizes are, if the user has said.
    pub study: Option<Study>,
}

/// The report on `run`, compared with the `earlier` runs if there are any.
pub fn gather(run: &Run, earlier: &[Run], options: &Options) -> Result<Report> {
    let questions = Questions {
        durations: true,
        frame_region: options.frame_region,
        guesses_steps: true,
    };
    let lanes = LaneReducer::new(run, options.detail);
    let Examination {
        profile,
        durations,
        mpi,
        sites,
        openmp,
        hang,
        samples,
        series,
        step_region,
        findings,
        ..
    } = Examination::of(run, questions, &lanes)?;
    let lanes = lanes.into_lanes(findings.iter().filter_map(|finding| finding.rank))?;
    let subject = Subject::new(run, &profile);
    let numbers = &subject.numbers;
    let selection = Selection::new(&subject, &findings);
    let mut wishes = Wishes::default();
    let inferred = match options.offers_nesting {
        true => nested::infer(numbers)?,
        false => None,
    };
    let nested = inferred.as_ref().map(|(profile, samples)| {
        let subject = Subject::new(run, profile);
        (selection.in_other_tree(&subject), subject.numbers, samples)
    });
    let reading = Reading {
        numbers,
        samples: samples.as_ref(),
        sites: &sites,
    };
    let samples = reading.samples.map(|it| {
        let nested = (nested.as_ref()).and_then(|(selection, numbers, samples)| {
            Some((numbers, samples.as_ref()?, selection))
        });
        samples::gather(numbers, it, &selection, nested, &mut wishes)
    });
    let call_sites = sites::sites(reading, &selection, &mut wishes);
    let waiting = waiting(run, &hang, &mut wishes);
    let runs = (!earlier.is_empty())
        .then(|| runs::compare(earlier, reading, options.study, &selection, &mut wishes))
        .transpose()?;
    let regions = regions::regions(&subject, &selection, &durations, &mut wishes);
    let steps = series.map(|series| steps::steps(run, &series, &selection));

    Ok(Report {
        wall: numbers.run_ns,
        threaded: numbers.is_threaded(),
        teams: teams(numbers),
        counters: selection.counter_titles.clone(),
        file_times: files::file_times(numbers, &selection, &regions),
        ranks: subject.ranks(),
        palette: PALETTE,
        findings: findings
            .into_iter()
            .map(|finding| {
                linked(
                    finding,
                    &selection,
                    samples.as_ref(),
                    steps.as_ref(),
                    &wishes,
                )
            })
            .collect(),
        waiting,
        regions,
        samples,
        nested: nested.map(|(selection, numbers, _)| data::Nested {
            teams: teams(&numbers),
            regions: selection.regions.iter().map(Into::into).collect(),
            paths: selection.paths,
        }),
        timeline: timeline(run, &selection, lanes),
        steps,
        step_region: step_region.map(|region| shown(run.name_of(region))),
        balance: ranks::balance(&subject, &selection, mpi.as_ref()),
        mpi: mpi.map(|analysis| super::mpi::gather(&subject, &selection, &analysis, &sites)),
        openmp: openmp.map(|analysis| openmp::openmp(numbers, &selection, &analysis)),
        runs,
        sites: call_sites,
        files: options.root.map_or(Vec::new(), |root| {
            source::embed(&wishes.files, root, start_of(run))
        }),
        paths: selection.paths,
        left_out: selection.notice,
    })
}

fn teams(numbers: &Numbers) -> Vec<data::Team> {
    let is_plain = numbers.teams.iter().all(|team| team.is_main) && !numbers.is_threaded();
    let team = |team| data::Team {
        title: if is_plain {
            String::new()
        } else {
            shown(&numbers.caption_of_tree(team))
        },
        recorded: numbers.recorded(team).whole_ns(),
    };
    (0..numbers.teams.len()).map(team).collect()
}

fn linked(
    finding: Finding,
    selection: &Selection,
    samples: Option<&Sampled>,
    steps: Option<&data::Steps>,
    wishes: &Wishes,
) -> data::Finding {
    let line = samples
        .zip(finding.location.as_ref())
        .and_then(|(samples, named)| {
            let is_named = |file: usize, line| {
                wishes.files[file].name == named.file && Some(line) == named.line
            };
            samples
                .lines
                .iter()
                .position(|it| is_named(it.file, it.line))
        });
    data::Finding {
        line,
        rank: finding.rank.map(|rank| rank.0),
        step: finding
            .step
            .and_then(|step| steps?.marked.binary_search(&step).ok()),
        label: finding.rule.label,
        section: finding.rule.section,
        region: finding.region.and_then(|region| selection.region(region)),
        path: finding.node.and_then(|node| selection.path(node)),
        headline: typeset(&finding.headline),
        evidence: typeset(&finding.evidence),
        advice: finding.advice,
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
