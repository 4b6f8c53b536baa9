//! Lists in messages, kept short.

use std::ops::RangeInclusive;

/// Of one kind of warning, or of the parts of a list, more than this are only counted.
const MAX_LISTED: usize = 10;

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
