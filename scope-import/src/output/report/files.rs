//! Own time by source file.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::data::{FileTime, Region};
use super::figures::rounded;
use super::selection::Selection;
use crate::analysis::numbers::Numbers;

/// Calls do not say which of a name's places made them. So the regions that several files use get a
/// row of their own, and no time is counted twice.
pub fn file_times(numbers: &Numbers, selection: &Selection, regions: &[Region]) -> Vec<FileTime> {
    let (mut sets, mut keys) = (Vec::new(), FxHashMap::default());
    let key = |(number, region): (usize, &Region)| {
        let files = BTreeSet::from_iter(region.places.iter().map(|place| place.file));
        (!files.is_empty()).then(|| {
            *keys.entry(files).or_insert_with_key(|files| {
                // Regions come by own time, so the first of a set is its hottest.
                sets.push((Vec::from_iter(files.iter().copied()), number));
                sets.len() as u32 - 1
            })
        })
    };
    let keys = Vec::from_iter(regions.iter().enumerate().map(key));
    let mut rows = numbers.sets(|region| keys[selection.region(region)?]);
    rows.sort_by(|a, b| b.own.ns.total_cmp(&a.own.ns));
    let times = rows.iter().map(|row| {
        let (files, hottest) = sets[row.key as usize].clone();
        FileTime {
            files,
            hottest,
            own: row.own.whole_ns(),
            own_share: rounded(row.own.share),
        }
    });
    times.collect()
}
