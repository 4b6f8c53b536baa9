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
    range_list(&ranges(ranks))
}

/// Ascending numbers, such as `0-3, 8`.
pub(crate) fn number_list(numbers: impl IntoIterator<Item = u32>) -> String {
    joined(&ranges(numbers))
}

fn ranges(numbers: impl IntoIterator<Item = u32>) -> Vec<RangeInclusive<u32>> {
    let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
    for number in numbers {
        match ranges.last_mut() {
            Some(last) if last.end().checked_add(1) == Some(number) => {
                *last = *last.start()..=number
            }
            _ => ranges.push(number..=number),
        }
    }
    ranges
}

pub(super) fn range_list(ranges: &[RangeInclusive<u32>]) -> String {
    let is_one = matches!(ranges, [only] if only.start() == only.end());
    format!("rank{} {}", if is_one { "" } else { "s" }, joined(ranges))
}

fn joined(ranges: &[RangeInclusive<u32>]) -> String {
    let part = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    abridged(ranges.iter().map(part).collect(), "ranges").join(", ")
}
