//! The timer table: a row for each path, summed over frames and combined across ranks.

use std::io;

use super::path::{PathTree, last_segment};
use super::{Steps, TableOptions, Timing, WALL_STEP};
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

/// Each rank's sums over its frames.
struct Sums {
    /// For each path, those of the ranks on which it ran.
    paths: Vec<Vec<Timing>>,
    /// The chosen scalar.
    denominators: Vec<f64>,
    /// The frames' own lengths, for when that scalar is of no use.
    durations: Vec<f64>,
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
    let ranks = steps.ranks().len();
    let mut title = plain(&options.title).into_owned();
    if ranks > 1 {
        title += &format!(" ({} over {ranks} ranks)", options.across);
    }
    let sums = sum(steps, &options.denominator)?;
    if steps.total_frames() == 0 || steps.paths().is_empty() {
        return Ok(format!("\n{title}\n (no frames)\n"));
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
    for (path, depth) in depth_first(steps.paths(), &lines, options.sort_by_time) {
        let name = shortened(last_segment(&steps.paths()[path]), NAME_WIDTH);
        let cells = lines[path].cells(whole);
        table.row([indented(depth, &name)].into_iter().chain(cells));
    }
    table.rule();

    let frames = match coverage {
        Coverage::Frames => {
            let most = steps.ranks().iter().map(|rank| rank.frames).max();
            format!(", {}", counted(most.unwrap_or(0) as u64, "frame"))
        }
        Coverage::WholeSession => String::new(),
    };
    // The columns are OpenPFC's, so what their times are is said above them.
    let threads = if is_threaded {
        "\nTimes are thread time, which can exceed 100%"
    } else {
        ""
    };
    Ok(format!(
        "\n{title}\nWall time: {}{frames}{threads}\n{}\n{table}Tot {footer}: {}\n",
        time(elapsed.iter().copied().fold(0.0, f64::max)),
        table.rule_text(),
        time(whole),
    ))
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

fn sum(steps: &Steps, denominator: &str) -> io::Result<Sums> {
    let scalar = steps.find_scalar(denominator);
    let mut sums = Sums {
        paths: vec![Vec::new(); steps.paths().len()],
        denominators: Vec::new(),
        durations: Vec::new(),
    };
    for rank in steps.ranks() {
        let mut totals = vec![Timing::default(); steps.paths().len()];
        let (mut denominator, mut duration) = (0.0, 0.0);
        steps.for_each_row(rank, |row| {
            denominator += scalar.map_or(0.0, |scalar| row.scalars[scalar]);
            duration += row.seconds();
            for &path in &row.active {
                let (total, timing) = (&mut totals[path], row.times[path]);
                total.calls = total.calls.saturating_add(timing.calls);
                total.inclusive += timing.inclusive;
                total.exclusive += timing.exclusive;
            }
            Ok(())
        })?;
        for (ranks, total) in sums.paths.iter_mut().zip(totals) {
            ranks.extend((total != Timing::default()).then_some(total));
        }
        sums.denominators.push(denominator);
        sums.durations.push(duration);
    }
    Ok(sums)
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
