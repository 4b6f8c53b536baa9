//! What the reader of any result should know about the run behind it.

use std::collections::BTreeSet;

use scope_trace::ids::RegionId;
use scope_trace::sync::Unpoisoned;
use scope_trace::table::units;

use super::lists::{abridged, rank_list};
use super::model::Run;
use crate::input::Rank;

const LINKS_IN_A_SUMMARY: &str = "a summary does not keep which call a thread worked for: workers \
    have trees of their own, and waiting for them counts as own time";

impl Run {
    /// What was odd about the inputs. Crossing calls are known only once the calls have been read,
    /// as [`profile`](Self::profile) does.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notes.clone();
        if self.is_empty() {
            warnings.push(self.why_no_calls().to_owned());
        }
        if self.dropped() > 0 {
            let ranks = self
                .ranks
                .iter()
                .filter(|rank| rank.dropped > 0)
                .map(|rank| rank.id);
            warnings.push(format!(
                "{} dropped {} for lack of memory or disk space, or in a signal or fork handler; counts and totals are too low",
                rank_list(ranks),
                units::counted(self.dropped(), "call"),
            ));
        }
        let has_lost_links = |rank: &Rank| rank.is_summary() && !rank.totals.adoptions.is_empty();
        if self.ranks.iter().any(has_lost_links) {
            warnings.push(LINKS_IN_A_SUMMARY.to_owned());
        }
        warnings.extend(self.throttling_warning());
        let of_names = self.names.get().map(|names| names.warnings().to_vec());
        warnings.extend(abridged(of_names.unwrap_or_default(), "binaries"));
        let leaks = self.leak_warnings(|region| self.named_with_place(region));
        warnings.extend(abridged(leaks, "regions with calls that were not timed"));
        warnings.extend(abridged(self.crossing_warnings(), "crossing pairs"));
        warnings
    }

    /// What to say of a run that has no completed call.
    pub(crate) fn why_no_calls(&self) -> &'static str {
        match self.has_calls_to_show() {
            true => "no call had ended",
            false => "no calls were recorded",
        }
    }

    fn throttling_warning(&self) -> Option<String> {
        const MOST_NAMED: usize = 5;
        let throttled = self.throttled().map(|it| format!("{:?}", self.name_of(it)));
        let mut names = Vec::from_iter(throttled);
        let more = names.split_off(names.len().min(MOST_NAMED)).len();
        names.extend((more > 0).then(|| format!("and {more} more")));
        (!names.is_empty()).then(|| {
            format!(
                "throttled as too short to time: {}; later calls are not counted, and their time \
                 is their callers' own (SCOPE_INSTRUMENT_THROTTLE=0 records them all)",
                names.join(", ")
            )
        })
    }

    fn named_with_place(&self, region: RegionId) -> String {
        match self.location_of(region) {
            Some(location) => format!("{:?} ({location})", self.name_of(region)),
            None => format!("{:?}", self.name_of(region)),
        }
    }

    fn crossing_warnings(&self) -> Vec<String> {
        let mut pairs = BTreeSet::<(RegionId, RegionId)>::new();
        for rank in &self.ranks {
            pairs.extend(rank.crossings.lock().unpoisoned().iter());
        }
        let warning = |(first, second)| {
            format!(
                "calls of {} and {} overlap without nesting (crossed begin and end, or threads \
                 without an .spx file); their totals are exact, their own times are not",
                self.named_with_place(first),
                self.named_with_place(second),
            )
        };
        pairs.into_iter().map(warning).collect()
    }
}
