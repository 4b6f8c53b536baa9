//! `inspect --frames`: the slowest steps.

use scope_trace::table::units::{bytes, counted, duration};
use scope_trace::table::{Align, Table, plain};

use crate::analysis::numbers::Numbers;
use crate::analysis::steps::Series;

pub(super) fn section(numbers: &Numbers, series: &Series) -> String {
    summary(series) + &table(numbers, series).to_string()
}

fn summary(series: &Series) -> String {
    let basis = series.basis().map(|basis| format!(" (of {basis})"));
    let mut text = format!(
        "{}, median {}{}\n",
        counted(series.count as u64, "step"),
        duration(series.median),
        basis.unwrap_or_default()
    );
    for scalar in series.scalars.iter().filter(|s| s.name.ends_with("_bytes")) {
        let mut values = scalar.values.iter().map(|&(_, value)| value);
        let peak = values.clone().fold(0.0, f64::max);
        if let (Some(first), Some(last)) = (values.clone().next(), values.next_back()) {
            let [first, last, peak] = [first, last, peak].map(bytes);
            let name = plain(&scalar.name);
            text += &format!("{name}: {first} at first, {last} at last, {peak} at most\n");
        }
    }
    text
}

fn table(numbers: &Numbers, series: &Series) -> Table {
    let own = if numbers.is_threaded() {
        "own thread time"
    } else {
        "own"
    };
    let mut table = Table::new([
        ("slowest step", Align::Right),
        ("time", Align::Right),
        ("x median", Align::Right),
        ("slowed by", Align::Left),
        ("on rank", Align::Right),
        (own, Align::Right),
        ("usual", Align::Right),
        ("source", Align::Left),
    ]);
    for slow in &series.slowest {
        let wall = slow.step.wall;
        let ratio = (series.median > 0.0).then(|| format!("{:.2}", wall / series.median));
        let mut cells = vec![
            slow.step.frame.step.to_string(),
            duration(wall),
            ratio.unwrap_or_else(|| "-".into()),
        ];
        match &slow.cause {
            Some(cause) => {
                let name = numbers.run.title_or(cause.region, &cause.name);
                cells.extend([name.into_owned(), cause.rank.to_string()]);
                cells.extend([cause.own, cause.usual].map(duration));
                let location = cause
                    .region
                    .and_then(|region| numbers.run.location_of(region));
                cells.extend(location.map(ToString::to_string));
            }
            None if wall > series.median => cells.push("(outside any region)".into()),
            None => cells.push("-".into()),
        }
        table.row(cells);
    }
    table
}
