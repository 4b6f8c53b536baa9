//! The figures that the tables show, as the keys that stand beside a row's sums.

use serde::Serialize;

use crate::analysis::numbers::Row;

#[derive(Serialize)]
pub(crate) struct Figures {
    inclusive_ns: i64,
    row_total_ns: i64,
    row_own_ns: i64,
    total_share: f64,
    own_share: f64,
    total_imbalance: Option<f64>,
    own_imbalance: Option<f64>,
}

impl<K> From<&Row<K>> for Figures {
    fn from(row: &Row<K>) -> Self {
        Self {
            inclusive_ns: row.inclusive_ns,
            row_total_ns: row.total.whole_ns(),
            row_own_ns: row.own.whole_ns(),
            total_share: row.total.share,
            own_share: row.own.share,
            total_imbalance: row.total.imbalance,
            own_imbalance: row.own.imbalance,
        }
    }
}
