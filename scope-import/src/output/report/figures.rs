//! The figures of a region or a call path, as the page and the plots are given them.

use scope_trace::table::units::percent;
use serde::Serialize;

use crate::analysis::counters::Cell;
use crate::analysis::numbers::Row;

#[derive(Serialize)]
pub struct CallPath {
    pub region: usize,
    pub parent: Option<usize>,
    pub team: usize,
    #[serde(flatten)]
    pub figures: Figures,
    /// One for each of the counters' columns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<Cell>,
}

/// A [`Row`]. Shares and imbalances are [`rounded`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    calls: f64,
    pub total: i64,
    pub own: i64,
    total_share: f64,
    own_share: f64,
    total_imbalance: Option<f64>,
    own_imbalance: Option<f64>,
    thread_time: i64,
    per_call: i64,
}

impl<K> From<&Row<K>> for Figures {
    fn from(row: &Row<K>) -> Self {
        Self {
            calls: row.calls,
            total: row.total.whole_ns(),
            own: row.own.whole_ns(),
            total_share: rounded(row.total.share),
            own_share: rounded(row.own.share),
            total_imbalance: row.total.imbalance.map(rounded),
            own_imbalance: row.own.imbalance.map(rounded),
            thread_time: row.total.thread_ns.round_ties_even() as i64,
            per_call: row.per_call_ns().round_ties_even() as i64,
        }
    }
}

/// A fraction with only the digits that a table prints, since a page holds tens of thousands.
pub fn rounded(fraction: f64) -> f64 {
    let printed = percent(fraction, 1.0).replace(['.', '%'], "");
    printed
        .parse()
        .map_or(fraction, |tenths: f64| tenths / 1000.0)
}
