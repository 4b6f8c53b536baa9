//! What the reader of any result should know about the run behind it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::PoisonError;

use scope::analysis::table::units;

use super::Run;

/// Of one kind of warning, or of the parts of a list, more than this are only counted.
const MAX_LISTED: usize = 10;

impl Run {
    /// What was odd about the inputs. Crossing calls are known only once the calls have been read,
    /// as [`profile`](Self::profile) does.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.notes.clone();
        if self.call_count() == 0 {
            warnings.push("no calls were recorded".to_owned());
        }
        if self.dropped() > 0 {
            let ranks = self
                .ranks
                .iter()
                .filter(|rank| rank.dropped > 0)
                .map(|rank| rank.id);
            warnings.push(format!(
                "{} dropped {} for lack of memory or disk space; counts and totals are too low",
                rank_list(ranks),
                units::counted(self.dropped(), "call"),
            ));
        }
        warnings.extend(abridged(self.crossing_warnings(), "crossing pairs"));
        warnings
    }

    fn crossing_warnings(&self) -> Vec<String> {
        let mut pairs = BTreeSet::<(u32, u32)>::new();
        for rank in &self.ranks {
            pairs.extend(
                rank.crossings
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .iter(),
            );
        }
        let region = |region| match self.location(region) {
            Some(location) => format!("{:?} ({location})", self.name(region)),
            None => format!("{:?}", self.name(region)),
        };
        let warning = |(first, second)| {
            format!(
                "calls of {} and {} overlap without nesting (crossed begin and end, or threads \
                 without an .spx file); their totals are exact, their own times are not",
                region(first),
                region(second),
            )
        };
        pairs.into_iter().map(warning).collect()
    }
}

/// The first few of `warnings`, and one that counts the other `things`.
pub(super) fn abridged(mut warnings: Vec<String>, things: &str) -> Vec<String> {
    if warnings.len() > MAX_LISTED + 1 {
        let more = warnings.drain(MAX_LISTED..).count();
        warnings.push(format!("and {more} more {things}"));
    }
    warnings
}

/// Ascending ranks in words, such as `rank 2` or `ranks 0-3, 8`.
pub(crate) fn rank_list(ranks: impl IntoIterator<Item = u32>) -> String {
    let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
    for rank in ranks {
        match ranges.last_mut() {
            Some(last) if last.end().checked_add(1) == Some(rank) => *last = *last.start()..=rank,
            _ => ranges.push(rank..=rank),
        }
    }
    range_list(&ranges)
}

pub(super) fn range_list(ranges: &[RangeInclusive<u32>]) -> String {
    let part = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let is_one = matches!(ranges, [only] if only.start() == only.end());
    let parts = abridged(ranges.iter().map(part).collect(), "ranges");
    format!("rank{} {}", if is_one { "" } else { "s" }, parts.join(", "))
}
