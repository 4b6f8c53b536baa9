//! Counts what a window leaves of a rank, so that its tables agree with the calls it hands out.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use scope_trace::Message;
use scope_trace::ids::ThreadId;
use scope_trace::side::{Side, Totals};

use crate::error::Result;
use crate::input::{Clip, Cursor, Rank, Sources, Unended, hull};
use crate::progress;

const CALLS_PER_READ: usize = 16 << 10;

/// Brings the rank's counts, spans and totals into line with what `clip` lets through. Returns
/// whether it had the single records behind all its totals.
pub(super) fn recount(rank: &mut Rank, mut clip: Clip) -> Result<bool> {
    let mut cut_rows = BTreeMap::new();
    for index in rank.thread_ids() {
        let remainders = {
            let sources = rank.open_sources()?;
            let slices = rank.threads[index.index()].slices.par_iter();
            slices
                .map(|slice| Remainder::of(Cursor::new(slice), &sources, &clip, index))
                .collect::<Result<Vec<_>>>()?
        };
        let has_messages = rank.has::<Message>();
        let thread = &mut rank.threads[index.index()];
        clip.threads[index.index()].true_end = thread.life().end;
        thread.span = hull(remainders.iter().map(|remainder| remainder.span.clone()));
        thread.open.retain_mut(|Unended { call, .. }| {
            let times = clip.call(index, call.start, call.end());
            times
                .map(|(start, end)| (call.start, call.open_ns) = (start, end - start))
                .is_some()
        });
        thread.span_open_calls();
        for (slice, remainder) in thread.slices.iter_mut().zip(remainders) {
            slice.left_out = slice.calls - remainder.kept;
            slice.is_in_file_order &= slice.left_out == 0;
            let begun_before = remainder.begun_before.iter().filter(|_| has_messages);
            clip.threads[index.index()]
                .begun_before
                .extend(begun_before.map(|&start| (start, slice.region)));
            if let Some(first) = remainder.first_cut {
                let earliest = cut_rows.entry(slice.row).or_insert(first);
                *earliest = first.min(*earliest);
            }
        }
    }
    put_first(rank, cut_rows);
    let [mut inside, mut all] = totals(rank, &clip)?;
    rank.clip = Some(clip);
    rank.survey_samples()?;
    // Sampling's totals are read only in a summary, which has no windows.
    all.samples.clone_from(&rank.totals.samples);
    all.thread_times.clone_from(&rank.totals.thread_times);
    // So are the sums of the sites, which take the calls as well as the records.
    all.sites.clone_from(&rank.totals.sites);
    if rank.sampler().is_none() {
        inside.thread_times.clone_from(&all.thread_times);
    }
    Ok(std::mem::replace(&mut rank.totals, inside) == all)
}

/// A call's start and end, which sort the enclosing call first.
type Order = (i64, Reverse<i64>);

/// What a window leaves of one slice.
#[derive(Default)]
struct Remainder {
    kept: u64,
    span: Range<i64>,
    /// The true starts of the calls that lose their start.
    begun_before: Vec<i64>,
    /// The first call that loses either end.
    first_cut: Option<Order>,
}

impl Remainder {
    fn of(mut cursor: Cursor, sources: &Sources, clip: &Clip, thread: ThreadId) -> Result<Self> {
        let (mut remainder, mut first, mut last) = (Self::default(), i64::MAX, i64::MIN);
        while let Some((starts, ends)) = cursor.next_block(sources, CALLS_PER_READ)? {
            for (&start, &end) in starts.iter().zip(&*ends) {
                let Some((from, to)) = clip.cut(thread, start, end) else {
                    continue;
                };
                remainder.kept += 1;
                (first, last) = (first.min(from), last.max(to));
                remainder
                    .begun_before
                    .extend((start < from).then_some(start));
                if (from, to) != (start, end) {
                    remainder.first_cut.get_or_insert((start, Reverse(end)));
                }
            }
            progress::advance(starts.len() as u64);
        }
        if remainder.kept > 0 {
            remainder.span = clip.axis.at(first)..clip.axis.at(last);
        }
        Ok(remainder)
    }
}

/// Cutting makes nested calls equal, and a profile nests equal calls in the order of its rows. So
/// the rows that were cut go first, the outermost leading.
fn put_first(rank: &mut Rank, cut_rows: BTreeMap<u32, Order>) {
    let mut rows = Vec::from_iter(cut_rows);
    rows.sort_by_key(|&(_, order)| order);
    let places = BTreeMap::from_iter(rows.into_iter().map(|(row, _)| row).zip(0..));
    for slice in rank
        .threads
        .iter_mut()
        .flat_map(|thread| &mut thread.slices)
    {
        slice.row = places
            .get(&slice.row)
            .copied()
            .unwrap_or(slice.row + places.len() as u32);
    }
}

/// What the rank's side records add up to: those in the window, and all of them.
fn totals(rank: &Rank, clip: &Clip) -> Result<[Totals; 2]> {
    let [mut inside, mut all] = [Totals::default(), Totals::default()];
    for thread in rank.thread_ids() {
        rank.for_each_record(thread, |record| {
            all.count(record);
            if clip.has_record(thread, &record) {
                inside.count(record);
            }
        })?;
    }
    // An open call counts also if it began before the window.
    inside.open.clear();
    for open in rank.threads.iter().flat_map(|thread| &thread.open) {
        open.call.encode(|record| inside.count(record));
    }
    Ok([inside, all])
}
