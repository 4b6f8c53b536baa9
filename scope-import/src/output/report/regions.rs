//! Each region's figures, places and distribution of durations.

use scope_trace::tree::Stats;

use super::data::{Histogram, Place, Region};
use super::selection::Selection;
use super::source::Wishes;
use crate::analysis::counters::{CounterColumns, Counters};
use crate::analysis::findings::{Subject, shown};
use crate::analysis::profile;

const MOST_PLACES: usize = 100;
/// A histogram has the finest of these bars per doubling that keeps it within [`MOST_BARS`].
const PER_OCTAVE: [usize; 4] = [8, 4, 2, 1];
const MOST_BARS: usize = 56;

/// The regions, the hottest first. Their files are added to `wishes`.
pub fn regions<'a>(
    subject: &Subject<'a>,
    selection: &Selection,
    durations: &profile::Durations,
    wishes: &mut Wishes<'a>,
) -> Vec<Region> {
    let counters = Counters::new(subject.run, subject.profile);
    let (columns, counted) = (CounterColumns::of(&counters), counters.regions());
    let regions = selection.regions.iter().map(|row| {
        let (region, stats) = (row.key, row.sum);
        let info = &subject.run.region(region);
        let places = info.locations.iter().take(MOST_PLACES).map(|location| {
            let line = location.line.unwrap_or(0);
            let last_line = location
                .line
                .and(location.end_line)
                .map(|last| last.max(line));
            Place {
                file: wishes.add(location, row.own.share),
                line,
                last_line,
                text: shown(&format!("{location:#}")),
            }
        });
        Region {
            name: shown(&info.title()),
            figures: row.into(),
            counts: columns.cells(counted.get(&region)),
            shortest: stats.min_ns,
            longest: stats.max_ns,
            places: places.collect(),
            all_places: Some(info.locations.len()).filter(|&all| all > MOST_PLACES),
            histogram: histogram(&durations.histogram(region), &stats),
        }
    });
    regions.collect()
}

fn histogram(
    profile::Histogram { buckets }: &profile::Histogram,
    stats: &Stats,
) -> Option<Histogram> {
    // The calls that a summary folded have left no durations.
    if buckets.iter().map(|(_, calls)| calls).sum::<u64>() != stats.calls {
        return None;
    }
    let bar = |ns: u64, per_octave: usize| ((ns.max(1) as f64).log2() * per_octave as f64) as usize;
    let (shortest, longest) = (buckets.first()?.0, buckets.last()?.0);
    let fits =
        |&per_octave: &usize| bar(longest, per_octave) - bar(shortest, per_octave) < MOST_BARS;
    let per_octave = PER_OCTAVE.into_iter().find(fits).unwrap_or(1);
    let first = bar(shortest, per_octave);
    let mut counts = vec![0; bar(longest, per_octave) - first + 1];
    for &(ns, calls) in buckets {
        counts[bar(ns, per_octave) - first] += calls;
    }
    Some(Histogram {
        first,
        per_octave,
        counts,
    })
}
