//! Reduces the samples to the lines and functions that fit in a report.

use rustc_hash::FxHashMap;
use scope_trace::ids::FunctionId;
use scope_trace::names::SourceLine;
use scope_trace::table::units::count;

use super::branches::forest;
use super::data::{Function, Line, Sampled, Share, ThreadTimes};
use super::functions::Mentioned;
use crate::analysis::findings::shown;
use crate::analysis::numbers::Numbers;
use crate::analysis::samples::{Samples, busy_teams};
use crate::output::caveats;
use crate::output::report::figures::rounded;
use crate::output::report::selection::Selection;
use crate::output::report::source::Wishes;

const MOST_LINES: usize = 3000;
const MOST_FUNCTIONS: usize = 1000;
const MOST_THREAD_ROWS: usize = 6;

/// Adds the files that it refers to to `wishes`, the hottest first.
pub fn gather<'a>(
    numbers: &Numbers<'a>,
    samples: &Samples,
    selection: &Selection,
    nested: Option<(&Numbers, &Samples, &Selection)>,
    wishes: &mut Wishes<'a>,
) -> Sampled {
    let (run, names) = (numbers.run, numbers.run.names());
    let mut wish = |line: SourceLine, function: FunctionId| {
        let built = samples.built.get(&names.function(function).library);
        wishes.add_sampled(names.file(line.file), line.line, built.copied())
    };
    let mut notices = Vec::from_iter(caveats::of(run, samples).iter().map(|it| sentence(it)));

    let rows = samples.functions(run, |_| true);
    let mut mentioned = Mentioned::default();
    let is_shown = |function| run.filter.shows(&names.function(function).name);
    for row in rows
        .iter()
        .filter(|it| is_shown(it.function))
        .take(MOST_FUNCTIONS)
    {
        mentioned.number(row.function);
    }
    let listed = mentioned.list.len();

    let mut lines = lines(numbers, samples, selection, &mut mentioned, &mut wish);
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        notices.push(format!(
            "Only the {} hottest lines are listed and shaded.",
            count(MOST_LINES as u64)
        ));
    }
    let nested = nested
        .map(|(numbers, samples, selection)| forest(numbers, samples, selection, &mut mentioned));
    let forest = forest(numbers, samples, selection, &mut mentioned);

    let rows = FxHashMap::from_iter(rows.iter().map(|row| (row.function, row)));
    let functions = mentioned.list.iter().map(|&id| {
        let (function, row) = (names.function(id), rows[&id]);
        let declared = function.declared.filter(|_| samples.stacks.is_programs(id));
        Function {
            name: shown(&function.name),
            library: shown(&function.library),
            place: declared.map(|line| (wish(line, id), line.line)),
            own: Share::of(row.own, samples.all),
            total: Share::of(row.total, samples.all),
        }
    });
    let (teams, _) = busy_teams(run, numbers.profile, MOST_THREAD_ROWS);
    let threads = teams
        .iter()
        .map(|it| ThreadTimes::new(shown(&it.caption), [it.user, it.kernel, it.off_cpu]));
    Sampled {
        lines,
        functions: functions.collect(),
        listed,
        branches: forest.branches,
        teams: forest.teams,
        nested: nested.map(|it| (it.branches, it.teams)),
        threads: threads.collect(),
        count: samples.all.samples,
        method: caveats::method(run),
        notices,
        left_out: forest.notices,
    }
}

/// The hottest, and one more if there are too many.
fn lines(
    numbers: &Numbers,
    samples: &Samples,
    selection: &Selection,
    mentioned: &mut Mentioned,
    wish: &mut impl FnMut(SourceLine, FunctionId) -> usize,
) -> Vec<Line> {
    let Numbers { run, profile, .. } = *numbers;
    let mut regions = FxHashMap::default();
    for row in samples.lines(run, |count| count.region(profile)) {
        regions
            .entry((row.line, row.function))
            .or_insert((row.group, row.own));
    }
    let rows = samples.lines(run, |_| Some(())).into_iter();
    let rows = rows.map(|row| (row, regions.get(&(row.line, row.function)).copied()));
    let rows = rows.filter(|(row, region)| {
        let function = run.names().function(row.function).name.as_str();
        run.filter
            .shows_any(&[function, region.map_or(function, |it| run.name_of(it.0))])
    });
    let lines = rows.take(MOST_LINES + 1).map(|(row, region)| Line {
        file: wish(row.line, row.function),
        line: row.line.line,
        function: mentioned.number(row.function),
        own: Share::of(row.own, samples.all),
        region: region
            .and_then(|(it, part)| Some((selection.region(it)?, rounded(part.share(row.own))))),
        callee: row
            .callee
            .map(|(it, part)| (mentioned.number(it), rounded(part.share(row.own)))),
    });
    lines.collect()
}

fn sentence(note: &str) -> String {
    format!("Note: {}.", scope_trace::table::plain(note))
}
