//! The columns that every table of regions or call paths has, so that all show the same figures.

use std::hash::Hash;

use scope_trace::table::Align::{Left, Right};
use scope_trace::table::units::{counted, duration, mean_count, percent};
use scope_trace::table::{Table, plain};

use crate::analysis::counters::{Counted, CounterColumns, Counters};
use crate::analysis::numbers::{Row, Time};
use crate::output::usage::LOWER_BOUNDS;

/// Which of the optional columns a table has.
pub(super) struct Columns {
    imbalance: bool,
    /// The lowest and highest total of the team.
    range: bool,
    thread_time: bool,
}

impl Columns {
    /// Those that have something to say about `rows`.
    pub(super) fn of<K>(rows: &[Row<K>]) -> Self {
        let varies = |time: Time| time.imbalance.is_some();
        Self {
            imbalance: rows.iter().any(|row| varies(row.total) || varies(row.own)),
            range: false,
            thread_time: rows.iter().any(|row| row.total.is_threaded),
        }
    }

    pub(super) fn with_range(self) -> Self {
        Self {
            range: self.imbalance,
            ..self
        }
    }

    /// A table of the region, these columns, `more` figures and the location.
    pub(super) fn table(&self, more: &[&str]) -> Table {
        let mut figures = vec!["calls", "total", "own", "total %", "own %"];
        if self.range {
            figures.extend(["min", "max"]);
        }
        if self.imbalance {
            figures.extend(["total imbalance", "own imbalance"]);
        }
        figures.extend(self.thread_time.then_some("thread time"));
        let figures = figures.iter().chain(more).map(|&name| (name, Right));
        let named = [("region", Left)].into_iter().chain(figures);
        Table::new(named.chain([("location", Left)]))
    }

    pub(super) fn cells<K>(&self, row: &Row<K>) -> Vec<String> {
        let (times, fraction) = ([row.total, row.own], |value| percent(value, 1.0));
        let mut cells = vec![mean_count(row.calls)];
        cells.extend(times.map(|time| duration(time.ns)));
        cells.extend(times.map(|time| fraction(time.share)));
        if self.range {
            cells.extend([row.total.spread.min, row.total.spread.max].map(duration));
        }
        if self.imbalance {
            cells.extend(times.map(|time| time.imbalance.map_or("-".into(), fraction)));
        }
        cells.extend(self.thread_time.then(|| duration(row.total.thread_ns)));
        cells
    }
}

/// The columns of the counters, if the run has any.
pub(super) struct CountCells<'a, K> {
    columns: CounterColumns<'a>,
    counted: Counted<K>,
    pub titles: Vec<String>,
}

impl<'a, K: Eq + Hash> CountCells<'a, K> {
    pub(super) fn new(counters: &Counters<'a>, counted: Counted<K>) -> Self {
        let columns = CounterColumns::of(counters);
        let titles = columns
            .titles()
            .iter()
            .map(|it| plain(it).into_owned())
            .collect();
        Self {
            columns,
            counted,
            titles,
        }
    }

    pub(super) fn of(&self, key: K) -> impl Iterator<Item = String> {
        let cells = self.columns.cells(self.counted.get(&key));
        cells.into_iter().map(|cell| cell.1)
    }

    /// The line under a table of these rows, if one of them is marked.
    pub(super) fn legend(&self, keys: impl Iterator<Item = K>) -> String {
        let mut pairs = keys.filter_map(|key| self.counted.get(&key)).flatten();
        match pairs.any(|pair| pair.total.is_short || pair.own.is_short) {
            true => format!("{LOWER_BOUNDS}\n"),
            false => String::new(),
        }
    }
}

/// The line under a table that `--top` or `--min-share` cut from `all` rows to `shown`.
pub(super) fn left_out(all: Option<usize>, shown: usize) -> String {
    match all.map_or(0, |all| all - shown) {
        0 => String::new(),
        more => format!("and {}\n", counted(more as u64, "smaller row")),
    }
}
