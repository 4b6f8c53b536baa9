//! Two runs, line by line.
//!
//! An edit moves all the lines below it, so a line is known by its distance from the start of its
//! function. An edit inside a function still moves its lines. That shows as a line which only one
//! run has, and then every line of the function is in doubt.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::Path;

use scope_trace::ids::FunctionId;
use scope_trace::names::SourceLine;

use super::comparison::Difference;
use super::functions::between;
use super::reading::Reading;
use crate::analysis::samples::Tally;
use crate::analysis::sites::lines_outside;

/// A line of the candidate. The difference has the name of its function.
pub(crate) struct LineDifference<'a> {
    pub line: SourceLine,
    pub function: FunctionId,
    /// The MPI routine whose calls from the line were measured, or nothing for its other samples.
    pub routine: Option<&'a str>,
    pub difference: Difference<'a>,
    /// Whether its function seems to have been edited, so that another line may be held against it.
    pub may_have_moved: bool,
}

/// The name of a function and that of its file, whose directory can differ between two builds.
type Owner<'a> = (&'a str, Option<&'a OsStr>);
/// With the distance from the start of the function, and the MPI routine.
type Key<'a> = (Owner<'a>, i64, Option<&'a str>);

#[derive(Default)]
struct Lines<'a> {
    /// The samples of each, or the time of its MPI calls.
    costs: BTreeMap<Key<'a>, (Tally, f64)>,
    /// The line from which distances count.
    starts: BTreeMap<Owner<'a>, (FunctionId, SourceLine)>,
}

impl<'a> Lines<'a> {
    /// Takes only what `other` has too: samples, and the times of MPI calls.
    fn of(reading: Reading<'a>, other: Reading) -> Self {
        let (run, mut lines) = (reading.numbers.run, Self::default());
        let sites = match other.sites {
            [] => &[],
            _ => reading.sites,
        };
        let mut add = |line: SourceLine, id: FunctionId, routine, tally, ns| {
            let function = run.names().function(id);
            let file = Path::new(run.names().file(line.file)).file_name();
            let start = function.declared.filter(|it| it.file == line.file);
            let start = start.unwrap_or(SourceLine { line: 0, ..line });
            let owner = (function.name.as_str(), file);
            let (_, start) = *lines.starts.entry(owner).or_insert((id, start));
            let distance = i64::from(line.line) - i64::from(start.line);
            let cost = lines.costs.entry((owner, distance, routine)).or_default();
            cost.0 += tally;
            cost.1 += ns;
        };
        for site in sites {
            if let Some(line) = site.origin.line {
                let (routine, none) = (Some(run.name_of(site.routine)), Tally::default());
                add(line, site.origin.function, routine, none, site.time.ns);
            }
        }
        if let Some(samples) = other.samples.and(reading.samples) {
            for row in lines_outside(reading.numbers, samples, sites) {
                if run.filter.shows(&run.names().function(row.function).name) {
                    add(row.line, row.function, None, row.own, 0.0);
                }
            }
        }
        lines
    }
}

/// The largest change first. The lines of a function that the candidate lacks have no place in it.
pub(crate) fn line_differences(sides: [Reading<'_>; 2]) -> Vec<LineDifference<'_>> {
    let lines = [0, 1].map(|side| Lines::of(sides[side], sides[1 - side]));
    let estimates = sides.map(Reading::estimates);
    let keys = BTreeSet::from_iter(lines.iter().flat_map(|it| it.costs.keys().copied()));
    let rows = Vec::from_iter(keys.into_iter().map(|key @ ((name, _), _, routine)| {
        let costs = lines.each_ref().map(|it| it.costs.get(&key).copied());
        let difference = match (routine, &estimates) {
            (None, [Some(base), Some(candidate)]) => {
                let tallies = costs.map(|it| it.unwrap_or_default().0);
                between(name, [base, candidate], tallies).found_in(costs.map(|it| it.is_some()))
            }
            _ => Difference::measured(name, costs.map(|it| Some(it?.1))),
        };
        (key, difference)
    }));

    let built = |side: usize, owner: &Owner| {
        let (function, _) = lines[side].starts.get(owner)?;
        let library = &sides[side].numbers.run.names().function(*function).library;
        Some(sides[side].samples.and_then(|it| it.built.get(library)))
    };
    let may_differ = |owner: &Owner| match (built(0, owner), built(1, owner)) {
        (Some(base), Some(candidate)) => base.is_none() || base != candidate,
        _ => false,
    };
    let one_sided = rows.iter().filter(|(_, it)| it.sides().is_none());
    let edited = BTreeSet::from_iter(one_sided.map(|(key, _)| key.0).filter(may_differ));

    let placed = rows.into_iter().filter_map(|(key, difference)| {
        let (owner, distance, routine) = key;
        let (may_have_moved, &(function, start)) =
            (edited.contains(&owner), lines[1].starts.get(&owner)?);
        // Something else may stand there now.
        if may_have_moved && !lines[1].costs.contains_key(&key) {
            return None;
        }
        let line = u32::try_from(i64::from(start.line) + distance).ok()?;
        Some(LineDifference {
            line: SourceLine { line, ..start },
            function,
            routine,
            difference,
            may_have_moved,
        })
    });
    let mut placed = Vec::from_iter(placed);
    let size = |it: &LineDifference| it.difference.change().abs();
    placed.sort_by(|a, b| size(b).total_cmp(&size(a)));
    placed
}
