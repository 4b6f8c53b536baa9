//! What the samples say: where the threads' time went, the hot functions and the hot lines.

use scope_trace::ids::{FunctionId, RegionId};
use scope_trace::table::Align::{self, Left, Right};
use scope_trace::table::units::{count, counted, duration, percent};
use scope_trace::table::{Table, indented, plain, shortened};

use super::quotes::Quotes;
use crate::analysis::numbers::{Numbers, Time, View};
use crate::analysis::profile::Profile;
use crate::analysis::samples::{Label, LineRow, Samples, Tally, busy_teams};
use crate::output::caveats;
use crate::output::sources::Root;
use crate::run::Run;

/// Unless the view says otherwise, a table has this many rows at most,
const ROWS: usize = 10;
/// and none with a smaller share.
const LEAST_SHARE: f64 = 0.01;
/// A region's time in the kernel or off the CPU is shown from this share of the run.
const WAITING_SHARE: f64 = 0.05;
/// Longer names and lines are cut, so that a row fits a wide terminal.
const NAME_WIDTH: usize = 60;

/// The sections, of which any can be empty.
pub(super) fn sections(
    numbers: &Numbers,
    samples: &Samples,
    view: &View,
    root: &Root,
) -> [String; 5] {
    let Numbers { run, profile, .. } = *numbers;
    let view = match view.uncut() {
        Some(_) => *view,
        None => View {
            top: Some(ROWS),
            min_share: Some(LEAST_SHARE),
            ..*view
        },
    };
    let mut quotes = Quotes::new(run, samples, root);
    [
        threads(run, profile),
        waiting_regions(numbers, samples),
        functions(run, samples, &view),
        lines(run, profile, samples, &view, &mut quotes),
        String::from_iter(
            (caveats::of(run, samples)
                .into_iter()
                .chain(quotes.problems()))
            .map(|note| format!("note: {}\n", plain(&note))),
        ),
    ]
}

fn threads(run: &Run, profile: &Profile) -> String {
    let figures = [
        "in user code",
        "%",
        "in the kernel",
        "%",
        "off the CPU",
        "%",
    ];
    let mut table = Table::new(
        [("threads", Left)]
            .into_iter()
            .chain(figures.map(|it| (it, Right))),
    );
    let (busy, others) = busy_teams(run, profile, ROWS);
    for team in &busy {
        let cells = |time: Time| [duration(time.ns), percent(time.share, 1.0)];
        let times = [team.user, team.kernel, team.off_cpu].map(cells);
        table.row([team.caption.clone()].into_iter().chain(times.concat()));
    }
    let more = match others {
        0 => String::new(),
        more => format!(
            "and {} of threads that did less\n",
            counted(more as u64, "team")
        ),
    };
    format!("Threads, with shares of the run\n{table}{more}")
}

fn waiting_regions(numbers: &Numbers, samples: &Samples) -> String {
    let mut rows = samples.unsampled_regions(numbers, ROWS);
    rows.retain(|(_, time)| time.share >= WAITING_SHARE);
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new([("region", Left), ("own", Right), ("% of the run", Right)]);
    for (region, time) in rows {
        let figures = [duration(time.ns), percent(time.share, 1.0)].map(|it| format!("~{it}"));
        table.row(
            [numbers.run.title_of(region).into_owned()]
                .into_iter()
                .chain(figures),
        );
    }
    format!(
        "In the kernel or off the CPU, estimated from what a region's samples leave unexplained\n{table}"
    )
}

fn functions(run: &Run, samples: &Samples, view: &View) -> String {
    let basis = format!(
        "{} of user code ({})",
        counted(samples.all.samples, "sample"),
        caveats::method(run)
    );
    if samples.all.samples == 0 {
        return format!("There are {basis}: the program computed too little for one.\n");
    }
    let mut table = estimates(
        "own %",
        [("total %", Right), ("function", Left), ("location", Left)],
    );
    for row in samples.shown_functions(run, view) {
        let function = run.names().function(row.function);
        let rest = [
            about(row.total, samples.all),
            name(&function.name),
            home(run, samples, row.function),
        ];
        table.row(estimate(row.own, samples.all).into_iter().chain(rest));
    }
    format!("Hot functions, with shares of the {basis}\n{table}")
}

fn lines(
    run: &Run,
    profile: &Profile,
    samples: &Samples,
    view: &View,
    quotes: &mut Quotes,
) -> String {
    let rows = samples.shown_lines(run, profile, view);
    if rows.is_empty() {
        return String::new();
    }
    let has_regions = rows.iter().any(|row| row.group.is_some());
    let columns = [("line", Left), ("function", Left)].into_iter();
    let columns = columns.chain(has_regions.then_some(("region", Left)));
    let mut table = estimates("share", columns.chain([("source", Left)]));
    for row in &rows {
        let mut cells = Vec::from(estimate(row.own, samples.all));
        cells.extend([
            run.names().brief(row.line),
            name(&run.names().function(row.function).name),
        ]);
        cells.extend(
            has_regions.then(|| row.group.map_or("-".into(), |it| name(&run.title_of(it)))),
        );
        let text = quotes.line(row.line, row.function).map(name);
        cells.push(Vec::from_iter(text.into_iter().chain(callee(run, row))).join("  "));
        table.row(cells);
    }
    format!("Hot lines, with shares of the same samples\n{table}")
}

/// Such as `(~80% in memcpy)`, for a line that spends much of its time in a library.
fn callee(run: &Run, row: &LineRow<Option<RegionId>>) -> Option<String> {
    let (callee, tally) = row.callee.filter(|it| it.1.share(row.own) >= 0.25)?;
    let callee = name(&run.names().function(callee).name);
    Some(format!(
        "(~{:.0}% in {callee})",
        100.0 * tally.share(row.own)
    ))
}

/// The regions' call paths, continued into functions. `wanted` names the part to unfold.
pub(super) fn callees(
    numbers: &Numbers,
    samples: &Samples,
    view: &View,
    wanted: Option<&str>,
) -> String {
    let Numbers { run, profile, .. } = *numbers;
    let view = View {
        min_share: view.min_share.or(view.top.is_none().then_some(LEAST_SHARE)),
        ..*view
    };
    let rows = samples.shown_tree(run, profile, &view, wanted);
    if rows.is_empty() {
        let place = wanted.map(|name| format!(" in {:?}", plain(name)));
        return format!(
            "No callee{} has enough samples to be shown.\n",
            place.unwrap_or_default()
        );
    }
    let mut table = estimates(
        "total %",
        [("own %", Right), ("function", Left), ("location", Left)],
    );
    for (branch, depth) in rows {
        let own = name(branch.label.name(run));
        let (label, place) = match branch.label {
            Label::Region(region) => (
                format!("region {own}"),
                run.location_of(region).map(ToString::to_string),
            ),
            Label::Function(function) => (own, Some(home(run, samples, function))),
        };
        let rest = [about(branch.own, samples.all), indented(depth, &label)];
        table.row(
            estimate(branch.total, samples.all)
                .into_iter()
                .chain(rest)
                .chain(place),
        );
    }
    format!(
        "Callees, with shares of all {}\n{table}",
        counted(samples.all.samples, "sample")
    )
}

/// A table that begins with the columns of [`estimate`].
fn estimates<'a>(share: &'a str, more: impl IntoIterator<Item = (&'a str, Align)>) -> Table {
    let first = [share, "±", "samples"].map(|heading| (heading, Right));
    Table::new(first.into_iter().chain(more))
}

fn estimate(part: Tally, all: Tally) -> [String; 3] {
    let margin = format!("{:.1}", 100.0 * part.margin(all));
    [about(part, all), margin, count(part.samples)]
}

fn about(part: Tally, all: Tally) -> String {
    format!("~{}", percent(part.share(all), 1.0))
}

/// Where a function is declared, or else its library: the source of another's is not at hand.
fn home(run: &Run, samples: &Samples, id: FunctionId) -> String {
    let function = run.names().function(id);
    let line = function.declared.filter(|_| samples.stacks.is_programs(id));
    line.map_or_else(|| function.library.clone(), |line| run.names().brief(line))
}

fn name(text: &str) -> String {
    shortened(&plain(text), NAME_WIDTH).into_owned()
}
