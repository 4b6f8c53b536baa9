//! The part of a run's time that is looked at.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use crate::input::Rank;

/// The keys of a run's metadata that say which window it is. A profile of the run keeps them.
const DESCRIPTION: &str = "scope_window";
const SPAN: &str = "scope_window_ns";
/// The key of a rank's metadata that says how long it was in the window. Its calls cannot tell.
pub(super) const RANK_TIME: &str = "scope_window_rank_ns";

/// A window as it is asked for.
#[derive(Clone, Debug)]
pub(crate) enum Choice {
    /// Nanoseconds from the start of the run, the same moments on every rank.
    Times { from: Option<i64>, to: Option<i64> },
    /// From the start of the first of these steps to the end of the last, on each rank's own time.
    Steps {
        numbers: RangeInclusive<i64>,
        frame_region: Option<String>,
    },
    /// While each rank is in the region of this name.
    Within(String),
}

/// The window that a run was narrowed to, here or before it was imported.
#[derive(Clone, Debug)]
pub(super) struct Window {
    /// Such as `steps 10-20`. Runs that were narrowed alike have the same.
    pub description: String,
    pub span: Range<i64>,
}

impl Window {
    pub(super) fn read(metadata: &BTreeMap<String, String>) -> Option<Self> {
        let span = || {
            let (start, end) = metadata.get(SPAN)?.split_once(' ')?;
            Some(start.parse().ok()?..end.parse().ok()?)
                .filter(|span: &Range<i64>| !span.is_empty())
        };
        Some(Self {
            description: metadata.get(DESCRIPTION)?.clone(),
            span: span().unwrap_or(0..0),
        })
    }

    pub(super) fn metadata(&self) -> [(String, String); 2] {
        let Range { start, end } = self.span;
        [
            (DESCRIPTION.to_owned(), self.description.clone()),
            (SPAN.to_owned(), format!("{start} {end}")),
        ]
    }
}

impl Rank {
    /// How long it was in the window, if the run has one. Ranks can be there at different times.
    pub(crate) fn time_in_window(&self) -> Option<i64> {
        let ns = self.metadata.get(RANK_TIME)?.parse().ok();
        ns.filter(|&ns| ns >= 0)
    }
}
