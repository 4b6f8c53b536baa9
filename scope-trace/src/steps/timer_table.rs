//! The timer table: a row for each path, summed over frames and combined across ranks.

use std::io;

use super::path::{PathTree, last_segment};
use super::{StepRow, Steps, TableOptions, Timing, WALL_STEP};
use crate::table::units::{counted, duration, mean_count, percent};
use crate::table::{Align, Table, indented, plain, shortened};

/// Longer than this, a segment is cut. Rust paths need more room than OpenPFC's 42.
const NAME_WIDTH: usize = 64;

/// What stands in the table's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The time within frames.
    Frames,
    /// All calls, for a program without frames or one whose single calls have been freed.
    WholeSession,
}

/// One rank's sums over its frames.
#[derive(Clone, Debug, Default)]
pub(super) struct RankSums {
    /// By path.
    pub(super) timings: Vec<Timing>,
    /// The chosen scalar.
    pub(super) denominator: f64,
    /// The frames' own lengths, for when that scalar is of no use.
    pub(super) duration: f64,
    pub(super) frames: usize,
}

impl RankSums {
    /// `scalar` is the place of the chosen one.
    pub(super) fn add(&mut self, row: &StepRow, scalar: Option<usize>) {
        self.denominator += scalar.map_or(0.0, |scalar| row.scalars[scalar]);
        self.duration += row.seconds();
        self.frames += 1;
        for &path in &row.active {
            let (total, timing) = (&mut self.timings[path], row.times[path]);
            total.calls = total.calls.saturating_add(timing.calls);
            total.inclusive += timing.inclusive;
            total.exclusive += timing.exclusive;
        }
    }
}

/// Those of all ranks.
#[derive(Default)]
pub(super) struct Sums {
    /// For each path, those of the ranks on which it ran.
    paths: Vec<Vec<Timing>>,
    denominators: Vec<f64>,
    durations: Vec<f64>,
    most_frames: usize,
}

impl Sums {
    pub(super) fn add(&mut self, rank: RankSums) {
        self.paths.resize_with(rank.timings.len(), Vec::new);
        for (ranks, total) in self.paths.iter_mut().zip(rank.timings) {
            ranks.extend((total != Timing::default()).then_some(total));
        }
        self.denominators.push(rank.denominator);
        self.durations.push(rank.duration);
        self.most_frames = self.most_frames.max(rank.frames);
    }
}

/// A path's numbers, combined across ranks.
struct Line {
    calls: f64,
    inclusive: f64,
    exclusive: f64,
}

/// Lays the table out. `elapsed` is the seconds for which each rank's session has run.
pub fn timer_table(
    steps: &Steps,
    coverage: Coverage,
    elapsed: &[f64],
    is_threaded: bool,
    options: &TableOptions,
) -> io::Result<String> {
    let (scalar, mut sums) = (steps.find_scalar(&options.denominator), Sums::default());
    for rank in steps.ranks() {
        let mut own = RankSums::default();
        own.timings.resize(steps.paths().len(), Timing::default());
        steps.for_each_row(rank, |row| {
            own.add(row, scalar);
            Ok(())
        })?;
        sums.add(own);
    }
    Ok(lay_out(
        steps.paths(),
        sums,
        coverage,
        elapsed,
        is_threaded,
        options,
    ))
}

pub(super) fn lay_out(
    paths: &[String],
    sums: Sums,
    coverage: Coverage,
    elapsed: &[f64],
    is_threaded: bool,
    options: &TableOptions,
) -> String {
    let ranks = sums.durations.len();
    let mut title = plain(&options.title).into_owned();
    if ranks > 1 {
        title += &format!(" ({} over {ranks} ranks)", options.across);
    }
    if sums.most_frames == 0 || paths.is_empty() {
        return format!("\n{title}\n (no frames)\n");
    }

    // The whole is combined as its parts are, or percentages would depend on the number of ranks.
    let combine = |values: Vec<f64>| options.across.of(values, ranks);
    let lines = Vec::from_iter(sums.paths.iter().map(|timings| Line {
        calls: combine(timings.iter().map(|t| t.calls as f64).collect()),
        inclusive: combine(timings.iter().map(|t| t.inclusive).collect()),
        exclusive: combine(timings.iter().map(|t| t.exclusive).collect()),
    }));
    let name = plain(&options.denominator);
    let (whole, footer) = match combine(sums.denominators) {
        _ if coverage == Coverage::WholeSession => {
            (combine(elapsed.to_vec()), "wall (whole session)".to_owned())
        }
        sum if options.denominator == WALL_STEP => {
            let sum = if sum > 0.0 {
                sum
            } else {
                combine(sums.durations)
            };
            (sum, "wall (sum steps)".to_owned())
        }
        sum if sum > 0.0 => (sum, format!("{name} (sum steps)")),
        _ => {
            let footer = format!("wall (sum steps; no positive scalar \"{name}\")");
            (combine(sums.durations), footer)
        }
    };

    let headings = ["ncalls", "time", "%tot", "avg", "exclusive"];
    let headings = &headings[..4 + usize::from(options.exclusive_column)];
    let numbers = headings.iter().map(|&heading| (heading, Align::Right));
    let columns = [("Section", Align::Left)].into_iter().chain(numbers);
    let mut table = Table::new(columns).ascii(options.ascii);
    for (path, depth) in depth_first(paths, &lines, options.sort_by_time) {
        let name = shortened(last_segment(&paths[path]), NAME_WIDTH);
        let cells = lines[path].cells(whole);
        table.row([indented(depth, &name)].into_iter().chain(cells));
    }
    table.rule();

    let frames = match coverage {
        Coverage::Frames => format!(", {}", counted(sums.most_frames as u64, "frame")),
        Coverage::WholeSession => String::new(),
    };
    // The columns are OpenPFC's, so what their times are is said above them.
    let threads = if is_threaded {
        "\nTimes are thread time, which can exceed 100%"
    } else {
        ""
    };
    format!(
        "\n{title}\nWall time: {}{frames}{threads}\n{}\n{table}Tot {footer}: {}\n",
        time(elapsed.iter().copied().fold(0.0, f64::max)),
        table.rule_text(),
        time(whole),
    )
}

fn time(seconds: f64) -> String {
    duration(seconds * 1e9)
}

impl Line {
    fn cells(&self, whole: f64) -> [String; 5] {
        let average = (self.calls > 0.0).then(|| time(self.inclusive / self.calls));
        [
            mean_count(self.calls),
            time(self.inclusive),
            percent(self.inclusive, whole),
            average.unwrap_or_else(|| "-".into()),
            time(self.exclusive),
        ]
    }
}

/// Each path and its depth, in the order of the rows.
fn depth_first(paths: &[String], lines: &[Line], by_time: bool) -> Vec<(usize, usize)> {
    let PathTree {
        mut roots,
        mut children,
    } = PathTree::new(paths);
    if by_time {
        // A parent that is only a prefix has no time, but belongs where its children's puts it.
        let mut weights = vec![0.0; paths.len()];
        for path in (0..paths.len()).rev() {
            let below: f64 = children[path].iter().map(|&child| weights[child]).sum();
            let line = &lines[path];
            let has_time = line.calls > 0.0 || children[path].is_empty();
            weights[path] = if has_time { line.inclusive } else { below };
        }
        for siblings in children.iter_mut().chain([&mut roots]) {
            siblings.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        }
    }
    let mut rows = Vec::with_capacity(paths.len());
    let mut pending = Vec::from_iter(roots.iter().rev().map(|&root| (root, 0)));
    while let Some((path, depth)) = pending.pop() {
        rows.push((path, depth));
        pending.extend(children[path].iter().rev().map(|&child| (child, depth + 1)));
    }
    rows
}
