//! Which functions and lines the filter, `--top` and `--min-share` let through.

use scope_trace::ids::RegionId;

use super::hot::{FunctionRow, LineRow};
use super::model::Samples;
use super::tally::Tally;
use crate::analysis::numbers::{Sort, View};
use crate::analysis::profile::Profile;
use crate::run::Run;

impl Samples {
    /// The functions to show, by own samples unless the view asks for totals.
    pub(crate) fn shown_functions(&self, run: &Run, view: &View) -> Vec<FunctionRow> {
        let mut rows = self.functions(run, |_| true);
        rows.retain(|row| run.filter.shows(&run.names().function(row.function).name));
        if view.sort == Some(Sort::Total) {
            rows.sort_by_key(|row| std::cmp::Reverse(row.total));
            return self.largest(rows, view, |row| row.total);
        }
        self.largest(rows, view, |row| row.own)
    }

    /// The lines to show, each once for every region that it ran in.
    pub(crate) fn shown_lines(
        &self,
        run: &Run,
        profile: &Profile,
        view: &View,
    ) -> Vec<LineRow<Option<RegionId>>> {
        let mut rows = self.lines(run, |count| Some(count.region(profile)));
        rows.retain(|row| {
            let function = run.names().function(row.function).name.as_str();
            let region = row.group.map(|region| run.name_of(region));
            run.filter
                .shows_any(&[function, region.unwrap_or(function)])
        });
        self.largest(rows, view, |row| row.own)
    }

    fn largest<R>(&self, mut rows: Vec<R>, view: &View, size: impl Fn(&R) -> Tally) -> Vec<R> {
        rows.retain(|row| size(row).share(self.all) >= view.min_share.unwrap_or(0.0));
        rows.truncate(view.top.unwrap_or(usize::MAX));
        rows
    }
}
