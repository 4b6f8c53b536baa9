//! A table whose cells are already words.

use scope_trace::table::Align;
use scope_trace::table::units::counted;

pub(crate) struct Sheet {
    pub title: &'static str,
    /// What its figures mean.
    pub hint: String,
    /// Each heading, and whether the column holds figures.
    pub columns: Vec<(&'static str, bool)>,
    pub rows: Vec<Vec<String>>,
    /// Says how many rows are left out, if any are.
    pub more: Option<String>,
}

impl Sheet {
    /// `None` without rows. It has the first `most`, and no column that is empty in all of them.
    pub(super) fn new<const N: usize>(
        (title, hint): (&'static str, String),
        columns: [(&'static str, Align); N],
        rows: impl ExactSizeIterator<Item = [String; N]>,
        most: usize,
    ) -> Option<Self> {
        let left_out = rows.len().saturating_sub(most);
        let rows = Vec::from_iter(rows.take(most));
        let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
        let used = Vec::from_iter((0..N).filter(is_used));
        let heading = |&at: &usize| (columns[at].0, matches!(columns[at].1, Align::Right));
        let cells = |row: &[String; N]| used.iter().map(|&at| row[at].clone()).collect();
        (!rows.is_empty()).then(|| Self {
            title,
            hint,
            columns: used.iter().map(heading).collect(),
            rows: rows.iter().map(cells).collect(),
            more: (left_out > 0)
                .then(|| format!("and {}", counted(left_out as u64, "smaller row"))),
        })
    }
}
