//! Chooses the lines of a file that a report keeps.

use std::ops::Range;

use scope_trace::Location;

use super::wishes::Wanted;

/// Of a longer file, only the parts around its places are kept.
const LONGEST_WHOLE_FILE: usize = 1500;
/// The lines kept before and after a place.
const CONTEXT: usize = 30;
/// The lines kept of one region when room is short.
const LONGEST_SPAN: usize = 600;

/// The indices of some lines, and their size in bytes.
pub(super) struct Kept {
    pub ranges: Vec<Range<usize>>,
    pub size: usize,
}

impl Kept {
    /// What every file gets before any gets more.
    pub(super) fn least(text: &str, wanted: &Wanted) -> Self {
        Self::around(text, wanted.places.iter(), LONGEST_SPAN)
    }

    /// Every place, and each region whole.
    pub(super) fn most(text: &str, wanted: &Wanted) -> Self {
        let places = wanted.places.iter().chain(&wanted.further);
        Self::around(text, places, usize::MAX)
    }

    fn around<'a>(text: &str, places: impl Iterator<Item = &'a Location>, span: usize) -> Self {
        let lines = Vec::from_iter(text.lines());
        let count = lines.len();
        let around = |place: &Location| {
            if count <= LONGEST_WHOLE_FILE {
                return 0..count;
            }
            let first = (place.line.unwrap_or(1) as usize).min(count);
            // With no end on record, the code that was measured is still most likely just below.
            let last = place
                .end_line
                .map_or(first + 3 * CONTEXT, |last| last as usize);
            let last = last.clamp(first, first.saturating_add(span));
            first.saturating_sub(CONTEXT + 1)..(last + CONTEXT).min(count)
        };
        let mut ranges = Vec::from_iter(places.map(around));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        let kept = ranges.iter().flat_map(|range| &lines[range.clone()]);
        let size = kept.map(|line| line.len() + 1).sum();
        Self { ranges, size }
    }
}
