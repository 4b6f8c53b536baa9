//! Writes `/events`: the calls of each rank, region by region.

use hdf5::{Dataset, Group};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scope_trace::ids::{RegionId, ThreadId};

use super::columns::{reserve, write_at};
use super::statistics::Statistics;
use super::target::Target;
use super::threads;
use crate::error::{At, Result};
use crate::input::hdf5::PASSENGERS;
use crate::input::{Clip, Cursor, RANKS_AT_ONCE, Slice, Sources, Summed};
use crate::run::Rank;

const CALLS_PER_WRITE: usize = 32 << 10;
const GZIP_LEVEL: u8 = 1;

/// One region on one rank.
pub(super) struct EventRow<'a> {
    pub region: RegionId,
    /// Each with the index of its thread, the earliest first.
    slices: Vec<(ThreadId, &'a Slice)>,
}

impl EventRow<'_> {
    fn calls(&self) -> u64 {
        self.slices.iter().map(|(_, slice)| slice.kept()).sum()
    }
}

/// What the index says of a row that was written.
pub(super) struct Written {
    pub offset: u64,
    pub calls: u64,
    pub statistics: Statistics,
    pub is_in_file_order: bool,
    /// Its times, for the seal.
    pub summed: Vec<Summed>,
}

/// A rank's rows, in the order of its file. That order also nests identical calls.
pub(super) fn rows(rank: &Rank) -> Vec<EventRow<'_>> {
    let threads = rank.thread_ids().zip(&rank.threads);
    let mut slices: Vec<_> = threads
        .flat_map(|(index, thread)| thread.slices.iter().map(move |s| (index, s)))
        .filter(|(_, slice)| slice.kept() > 0)
        .collect();
    slices.sort_by_key(|(_, slice)| slice.row);
    let (mut rows, mut places) = (Vec::new(), FxHashMap::default());
    for (thread, slice) in slices {
        let place = *places.entry(slice.region).or_insert_with(|| {
            rows.push(EventRow {
                region: slice.region,
                slices: Vec::new(),
            });
            rows.len() - 1
        });
        rows[place].slices.push((thread, slice));
    }
    // Upstream takes a row's first start for its earliest.
    rows.iter_mut()
        .for_each(|row| row.slices.sort_by_key(|(_, slice)| slice.first_start));
    rows
}

/// Returns the [`rows`] of all ranks in turn. A summary has none.
pub(super) fn write(target: &Target, compress: bool) -> Result<Vec<Written>> {
    let ranks = if target.run.is_summary() {
        &[]
    } else {
        target.run.ranks()
    };
    let events = Events::create(target, ranks, compress)?;
    let (mut written, mut next_offset) = (Vec::new(), 0);
    for batch in ranks.chunks(RANKS_AT_ONCE) {
        let sources = batch
            .iter()
            .map(Rank::open_sources)
            .collect::<Result<Vec<_>>>()?;
        let ids: Vec<_> = batch.iter().map(threads::ids).collect();
        let mut jobs = Vec::new();
        for (index, rank) in batch.iter().enumerate() {
            for row in rows(rank) {
                let offset = next_offset;
                next_offset += row.calls();
                jobs.push((index, row, offset));
            }
        }
        let write = |buffer: &mut Vec<i64>, (index, row, offset): &(usize, EventRow, u64)| {
            let origin = Origin {
                rank: &batch[*index],
                sources: &sources[*index],
                ids: &ids[*index],
            };
            events.write_row(&origin, row, *offset, buffer)
        };
        written.extend(if compress {
            // In order, so that each chunk is compressed once.
            jobs.iter()
                .map(|job| write(&mut Vec::new(), job))
                .collect::<Result<Vec<_>>>()?
        } else {
            jobs.par_iter()
                .map_init(Vec::new, write)
                .collect::<Result<_>>()?
        });
    }
    Ok(written)
}

struct Origin<'a> {
    rank: &'a Rank,
    sources: &'a Sources<'a>,
    /// The id of each thread.
    ids: &'a [i64],
}

struct Events<'a> {
    target: &'a Target<'a>,
    start_deltas: Column,
    durations: Column,
    thread_ids: Option<Column>,
    task_ids: Option<Column>,
    passengers: Vec<(&'static str, i64, Column)>,
}

impl<'a> Events<'a> {
    fn create(target: &'a Target, ranks: &[Rank], compress: bool) -> Result<Self> {
        let calls: u64 = ranks.iter().map(Rank::call_count).sum();
        let group = target.file.create_group("events").at(target.path)?;
        let column = |name| {
            target.make_room(8 * calls)?;
            Column::create(&group, name, calls, compress && calls > 0).at(target.path)
        };
        let optional = |name, is_used: bool| is_used.then(|| column(name)).transpose();
        let threads = || ranks.iter().flat_map(|rank| &rank.threads);

        let mut passengers = Vec::new();
        for (name, absent) in PASSENGERS {
            let mut sources = ranks.iter().flat_map(|rank| &rank.sources);
            let is_used = sources.any(|source| source.passengers.contains(&name));
            passengers.extend(optional(name, is_used)?.map(|column| (name, absent, column)));
        }
        Ok(Self {
            target,
            start_deltas: column("start_deltas")?,
            durations: column("durations")?,
            thread_ids: optional("thread_ids", threads().any(|thread| thread.id.is_some()))?,
            task_ids: optional("task_ids", threads().any(|thread| thread.task.is_some()))?,
            passengers,
        })
    }

    fn write_row(
        &self,
        from: &Origin,
        row: &EventRow,
        offset: u64,
        buffer: &mut Vec<i64>,
    ) -> Result<Written> {
        let (mut statistics, mut calls, mut last_start) = (Statistics::default(), 0, 0_i64);
        let times = [&self.start_deltas, &self.durations];
        let mut summed = times.map(|column| column.summed(offset, row.calls()));
        for &(thread, slice) in &row.slices {
            let (mut cursor, mut read) = (Cursor::new(slice), 0);
            while let Some((starts, ends)) = cursor.next_block(from.sources, CALLS_PER_WRITE)? {
                let (skip, block) = (read, starts.len());
                read += block as u64;
                let kept = from
                    .rank
                    .clip
                    .as_ref()
                    .map(|clip| cut(clip, thread, starts, ends));
                let (starts, ends) = (keep(starts, &kept), keep(ends, &kept));
                let (at, count) = (offset + calls, starts.len());
                if count == 0 {
                    continue;
                }
                statistics.add(calls, starts, ends);
                for (start, end) in starts.iter_mut().zip(ends.iter_mut()) {
                    *end = end.wrapping_sub(*start);
                    *start = start.wrapping_sub(std::mem::replace(&mut last_start, *start));
                }
                for ((column, summed), values) in times.iter().zip(&mut summed).zip([starts, ends])
                {
                    summed.iter_mut().for_each(|summed| summed.add(values));
                    column.write(self.target, at, values)?;
                }

                let task = from.rank.thread(thread).task.map_or(-1, i64::from);
                for (column, id) in [
                    (&self.thread_ids, from.ids[thread.index()]),
                    (&self.task_ids, task),
                ] {
                    // What is never written reads as 0, so a main thread costs no time or space.
                    if let Some(column) = column.as_ref().filter(|_| id != 0) {
                        column.write(self.target, at, filled(buffer, count, id))?;
                    }
                }
                let carried = &from.rank.sources[usize::from(slice.source)].passengers;
                for (name, absent, column) in &self.passengers {
                    let values = filled(buffer, block, *absent);
                    if let Some(place) = carried.iter().position(|own| own == name) {
                        from.sources.read(slice, 2 + place as u64, skip, values)?;
                    }
                    let values = keep(values, &kept);
                    if *name == "gpu_durations" {
                        statistics.add_gpu(values);
                    }
                    column.write(self.target, at, values)?;
                }
                calls += count as u64;
                crate::progress::advance(count as u64);
            }
        }
        let first_row = row.slices[0].1.row;
        let is_in_file_order = row
            .slices
            .iter()
            .all(|(_, s)| s.is_in_file_order && s.row == first_row);
        Ok(Written {
            offset,
            calls,
            statistics,
            is_in_file_order,
            summed: summed.into_iter().flatten().collect(),
        })
    }
}

/// Cuts a block of calls to the window, and returns the places of those that are in it.
fn cut(clip: &Clip, thread: ThreadId, starts: &mut [i64], ends: &mut [i64]) -> Vec<usize> {
    let count = starts.len();
    let is_kept = |&index: &usize| {
        let times = clip.call(thread, starts[index], ends[index]);
        times
            .map(|times| (starts[index], ends[index]) = times)
            .is_some()
    };
    (0..count).filter(is_kept).collect()
}

/// The `values` at the `kept` places, or all of them.
fn keep<'a>(values: &'a mut [i64], kept: &Option<Vec<usize>>) -> &'a mut [i64] {
    let Some(kept) = kept else {
        return values;
    };
    kept.iter()
        .enumerate()
        .for_each(|(to, &from)| values[to] = values[from]);
    &mut values[..kept.len()]
}

fn filled(buffer: &mut Vec<i64>, count: usize, value: i64) -> &mut [i64] {
    buffer.clear();
    buffer.resize(count, value);
    buffer
}

enum Column {
    /// Plain numbers from this byte of the file on.
    Contiguous(u64),
    Compressed(Dataset),
}

impl Column {
    fn create(group: &Group, name: &str, calls: u64, compress: bool) -> hdf5::Result<Self> {
        if !compress {
            // An empty column has no place, and is never written.
            return Ok(Self::Contiguous(
                reserve::<i64>(group, name, calls)?.offset().unwrap_or(0),
            ));
        }
        let chunk = CALLS_PER_WRITE.min(calls as usize);
        let dataset = group
            .new_dataset::<i64>()
            .chunk(chunk)
            .shuffle()
            .deflate(GZIP_LEVEL);
        dataset
            .shape(calls as usize)
            .create(name)
            .map(Self::Compressed)
    }

    /// For the checksum of so many `calls` from `at` on, if they are in the file as they are written.
    fn summed(&self, at: u64, calls: u64) -> Option<Summed> {
        match self {
            Self::Contiguous(offset) => Summed::column(offset + 8 * at, calls),
            Self::Compressed(_) => None,
        }
    }

    fn write(&self, target: &Target, at: u64, values: &[i64]) -> Result<()> {
        match self {
            Self::Contiguous(offset) => {
                write_at(target.raw, offset + 8 * at, bytemuck::cast_slice(values)).at(target.path)
            }
            Self::Compressed(dataset) => dataset
                .write_slice(values, at as usize..at as usize + values.len())
                .at(target.path),
        }
    }
}
