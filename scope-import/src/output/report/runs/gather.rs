//! Compares the first run with the last as `diff` does, and keeps what fits in a report.

use std::collections::BTreeMap;

use scope_trace::table::plain;
use scope_trace::table::units::count;

use super::data::{Change, Delta, LineChange, PathChange, RunHeading, Runs};
use crate::analysis::compare::{
    Difference, LineDifference, Paths, Reading, Shape, Study, line_differences, scaling,
    scaling_unit,
};
use crate::analysis::findings::shown;
use crate::analysis::numbers::Numbers;
use crate::analysis::profile::Profile;
use crate::analysis::samples::{SampleCounter, Samples};
use crate::analysis::sites::{Site, SiteCounter, sites};
use crate::error::Result;
use crate::output::report::selection::Selection;
use crate::output::report::source::Wishes;
use crate::output::report::words::typeset;
use crate::run::Run;

/// Of each list.
const MOST_CHANGES: usize = 2000;

/// Compares the `earlier` runs, of which there is at least one, and the one that the report is about.
pub fn compare<'a>(
    earlier: &[Run],
    last: Reading<'a>,
    study: Option<Study>,
    selection: &Selection,
    wishes: &mut Wishes<'a>,
) -> Result<Runs> {
    let read = earlier.iter().map(read).collect::<Result<Vec<_>>>()?;
    let numbers = (earlier.iter().zip(&read)).map(|(run, it)| Numbers::new(run, &it.0));
    let numbers = Vec::from_iter(numbers);
    let readings = (numbers.iter().zip(&read)).map(|(numbers, (_, samples, sites))| Reading {
        numbers,
        samples: samples.as_ref(),
        sites,
    });
    let readings = Vec::from_iter(readings.chain([last]));
    let (ends, between) = ([readings[0], last], &readings[1..earlier.len()]);
    let run = last.numbers.run;
    let names = selection.regions.iter().map(|row| run.name_of(row.key));
    let regions = BTreeMap::from_iter(names.zip(0..));
    let region = |name: &str| regions.get(name).copied();

    let mut comparison = ends[0].compare(last);
    // The last is their sum.
    comparison.functions.pop();
    let lines = line_differences(ends);
    let region_paths = Paths::of_regions(ends, MOST_CHANGES);
    let function_paths = Paths::of_functions(ends, MOST_CHANGES);

    let doubts = comparison.doubts.iter();
    let mut notices =
        Vec::from_iter(doubts.map(|it| format!("Doubtful: {}.", typeset(&plain(it)))));
    if ends[0].samples.is_some() != last.samples.is_some() {
        let label = ends[usize::from(last.samples.is_none())]
            .numbers
            .run
            .label();
        notices.push(format!(
            "{} was not sampled, so no functions are compared.",
            shown(label)
        ));
    }
    let longest = [&comparison.regions, &comparison.functions].map(Vec::len);
    if longest
        .into_iter()
        .chain([lines.len()])
        .any(|it| it > MOST_CHANGES)
        || region_paths.left_out + function_paths.left_out > 0
    {
        notices.push(format!(
            "Of the regions, the functions, the lines and the call paths, only the {} largest are compared here.",
            count(MOST_CHANGES as u64)
        ));
    }

    let shapes = Vec::from_iter(readings.iter().map(|it| Shape::of(it.numbers)));
    // Without all of their ranks, runs say nothing about scaling.
    let scaling = match run.filter.ranks.is_empty() {
        true => scaling(&shapes, study),
        false => Vec::new(),
    };
    let headings = readings.iter().zip(&shapes);
    let region_times = Vec::from_iter(between.iter().map(|it| it.region_times()));
    let function_times = Vec::from_iter(between.iter().map(|it| it.function_times()));
    let lines = lines.iter().take(MOST_CHANGES);
    Ok(Runs {
        runs: (headings.map(|(it, shape)| heading(it.numbers, shape, run))).collect(),
        changes: changes(&comparison.regions, &region_times, region),
        functions: changes(&comparison.functions, &function_times, |_| None),
        lines: lines.map(|it| line_change(it, run, wishes)).collect(),
        region_paths: path_changes(&region_paths, region),
        function_paths: path_changes(&function_paths, |_| None),
        notices,
        unit: scaling_unit(&scaling),
        scaling,
    })
}

fn read(run: &Run) -> Result<(Profile, Option<Samples>, Vec<Site>)> {
    let (samples, callers) = (SampleCounter::new(run), SiteCounter::new(run));
    let profile = run.profile_with(&(&samples, &callers))?;
    let samples = samples.map(|it| it.into_samples(&profile)).transpose()?;
    let sites = sites(&Numbers::new(run, &profile), callers, &Default::default());
    Ok((profile, samples, sites))
}

fn heading(numbers: &Numbers, shape: &Shape, last: &Run) -> RunHeading {
    let run = numbers.run;
    RunHeading {
        label: match run.window() {
            Some(window) if run.window() != last.window() => {
                shown(&format!("{} ({window})", run.label()))
            }
            _ => shown(run.label()),
        },
        ranks: shape.ranks,
        threads: shape.threads,
        wall: numbers.run_ns,
    }
}

/// `between` has the times of the runs that are neither the first nor the last.
fn changes(
    rows: &[Difference],
    between: &[BTreeMap<&str, f64>],
    region: impl Fn(&str) -> Option<usize>,
) -> Vec<Change> {
    let change = |row: &Difference| {
        let delta = Delta::from(row);
        let between = between.iter().map(|times| times.get(row.name));
        let between = between.map(|ns| Some(ns?.round_ties_even() as i64));
        Change {
            name: shown(row.name),
            region: region(row.name),
            own: Vec::from_iter(
                [delta.before]
                    .into_iter()
                    .chain(between)
                    .chain([delta.after]),
            ),
            delta,
        }
    };
    rows.iter().take(MOST_CHANGES).map(change).collect()
}

fn line_change<'a>(row: &LineDifference, run: &'a Run, wishes: &mut Wishes<'a>) -> LineChange {
    let (names, line) = (run.names(), row.line.line);
    let share = row.difference.change().abs() / run.wall_ns().max(1) as f64;
    LineChange {
        file: wishes.add_line(names.file(row.line.file), line, share),
        line,
        function: shown(&names.function(row.function).name),
        routine: row.routine.map(shown),
        may_have_moved: row.may_have_moved,
        delta: Delta::from(&row.difference),
    }
}

fn path_changes(paths: &Paths, region: impl Fn(&str) -> Option<usize>) -> Vec<PathChange> {
    let changes = paths.list.iter().map(|path| PathChange {
        name: shown(path.own.name),
        region: region(path.own.name),
        parent: path.parent,
        own: Delta::from(&path.own),
        total: Delta::from(&path.total),
    });
    changes.collect()
}
