//! Says in plain sentences what is worth acting on in a run. Each rule's thresholds stand beside it.

mod finding;
mod memory;
mod ranks;
mod regions;
mod serial;
mod steps;
mod subject;

use std::fmt::Write;

use scope::trace::Location;
use serde_json::json;

pub(crate) use finding::{Finding, OTHER_REGIONS, Rule, shown};
pub(crate) use subject::Subject;

use crate::error::Result;
use crate::frames::{self, Series};
use crate::inspect::Section;
use crate::mpi;
use crate::profile::Profile;
use crate::run::Run;

/// The evidence is wrapped to this many characters in a terminal.
const TEXT_WIDTH: usize = 96;
/// In a run of more calls, `inspect` does not spend a second pass on steps that nobody asked for.
const MOST_CALLS_TO_GUESS_STEPS: u64 = 1_000_000;

/// Applies every rule.
pub(crate) fn find(
    subject: &Subject,
    mpi: Option<&mpi::Analysis>,
    series: Option<&Series>,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::from_iter(regions::unrecorded(subject));
    findings.extend(regions::hotspots(subject));
    findings.extend(ranks::imbalance(subject));
    findings.extend(mpi.and_then(|mpi| ranks::mpi_wait(subject, mpi)));
    findings.extend(serial::serial_region(subject)?);
    findings.extend(series.and_then(|series| steps::outlier(subject, series)));
    findings.extend(series.and_then(|series| steps::slowing(subject, series)));
    findings.extend(memory::growth(subject)?);
    findings.extend(regions::short_calls(subject));
    Ok(findings)
}

/// For a run that recorded no frames, the region whose calls can stand in for them.
pub(crate) fn guess_frame_region<'a>(subject: &Subject<'a>) -> Option<&'a str> {
    let run = subject.run;
    let has_frames = run.ranks().iter().any(|rank| rank.frame_count > 0);
    let region = steps::step_region(subject).filter(|_| !has_frames && !run.is_summary())?;
    Some(run.name(region))
}

/// The findings as `inspect` prints them.
pub(crate) fn inspect(
    run: &Run,
    profile: &Profile,
    mpi: Option<&mpi::Analysis>,
    frame_region: Option<&str>,
) -> Result<Option<Section>> {
    let subject = Subject::new(run, profile);
    let guess = guess_frame_region(&subject).filter(|_| frame_region.is_none());
    let skipped = guess.filter(|_| run.call_count() > MOST_CALLS_TO_GUESS_STEPS);
    let series = frames::series(run, frame_region.or(guess.filter(|_| skipped.is_none())))?;
    let findings = find(&subject, mpi, series.as_ref())?;
    let mut section = Section::default();
    let mut list = Vec::new();
    for finding in &findings {
        let location = finding.location(&subject);
        section.text += if list.is_empty() { "Findings\n" } else { "" };
        section.text += &paragraph(finding, location);
        list.push(json!({
            "rule": finding.rule,
            "headline": finding.headline,
            "evidence": finding.evidence,
            "region": finding.region.map(|region| run.name(region)),
            "rank": finding.rank,
            "file": location.map(|location| &location.file),
            "line": location.and_then(|location| location.line),
        }));
    }
    if let Some(region) = skipped {
        section.text += &format!(
            "To save time, the steps were not examined. Name `{}` with --frame-region to have that done.\n",
            shown(region)
        );
    }
    section.json.insert("findings".to_owned(), list.into());
    Ok(Some(section))
}

fn paragraph(finding: &Finding, location: Option<&Location>) -> String {
    let mut text = format!("- {}\n ", finding.headline);
    let mut column = 0;
    for word in finding.evidence.split(' ') {
        if column > 0 && column + word.len() > TEXT_WIDTH {
            text += "\n ";
            column = 0;
        }
        let _ = write!(text, " {word}");
        column += word.len() + 1;
    }
    if let Some(location) = location {
        let _ = write!(text, "\n  at {}", shown(&location.to_string()));
    }
    text + "\n"
}
