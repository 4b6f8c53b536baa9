//! The event columns of a profile.
//!
//! The HDF5 library serves one thread at a time, so columns that lie in the file as plain numbers
//! are read without it, in one piece or in chunks. Others are unpacked once, into the spill.

use std::ops::Range;

use hdf5::Dataset;
use scope_trace::spt::Columns;

use super::chunks;
use super::index::{Index, IndexRow};
use super::values::{Table, unreadable};
use crate::error::{At, Error, Result};
use crate::input::parts::scan::{BLOCK_CALLS, Block, Lane, Lanes, Scan};
use crate::input::parts::{Encoding, Extents, Options, SALVAGE_HINT, Source};

/// The columns that mean nothing to us but that an import keeps, each with its value for "none".
pub(crate) const PASSENGERS: [(&str, i64); 2] = [("await_ns", 0), ("gpu_durations", -1)];

pub(super) struct Events {
    count: u64,
    encoding: Encoding,
    times: [Dataset; 2],
    /// Where the times are, if they can be read directly.
    place: Option<Columns>,
    threads: Option<Dataset>,
    tasks: Option<Dataset>,
    passengers: Vec<(&'static str, Dataset)>,
}

impl Events {
    /// Also tells `source` how to read the calls again.
    pub(super) fn open(file: &hdf5::File, schema: u8, source: &mut Source) -> hdf5::Result<Self> {
        let (encoding, [starts, ends]) = match schema {
            2 => (Encoding::Times, ["start_times", "end_times"]),
            _ => (Encoding::Deltas, ["start_deltas", "durations"]),
        };
        let table = Table::required(file, "events", starts)?;
        let optional = |name| table.has(name).then(|| table.column(name)).transpose();
        let mut passengers = Vec::new();
        for (name, _) in PASSENGERS {
            passengers.extend(optional(name)?.map(|column| (name, column)));
        }
        let times = [table.column(starts)?, table.column(ends)?];
        source.passengers = passengers.iter().map(|(name, _)| *name).collect();
        let place = passengers.is_empty().then(|| place(&times, source));
        Ok(Self {
            count: table.rows as u64,
            encoding,
            times,
            place: place.flatten(),
            threads: optional("thread_ids")?,
            tasks: optional("task_ids")?,
            passengers,
        })
    }

    pub(super) fn has_thread_ids(&self) -> bool {
        self.threads.is_some()
    }

    /// Feeds a row to `scan`. With `only_thread`, the thread ids are taken as known.
    pub(super) fn scan<'a>(
        &self,
        mut scan: Scan<'a>,
        row: &IndexRow,
        index: &Index,
        only_thread: Option<i64>,
        source: &Source,
        options: &Options,
    ) -> Result<Scan<'a>> {
        let (path, name) = (source.path(), index.name(row));
        let Some(end) = row
            .offset
            .checked_add(row.calls)
            .filter(|&end| end <= self.count)
        else {
            let (rank, count) = (row.rank, self.count);
            let cause = format!("the calls of {name:?} on rank {rank} run past its {count} events");
            return Err(Error::file(path, cause));
        };
        let file = source.file.handle()?;
        let (mut times, mut last_start) = ([Vec::new(), Vec::new()], 0_i64);
        for first in (row.offset..end).step_by(BLOCK_CALLS as usize) {
            let events = first as usize..end.min(first + BLOCK_CALLS) as usize;
            let home = self.place.map(|place| place.skip(first));
            for (column, numbers) in times.iter_mut().enumerate() {
                if let Some(Columns { starts, ends }) = home {
                    numbers.resize(events.len(), 0);
                    let (at, bytes) = ([starts, ends][column], bytemuck::cast_slice_mut(numbers));
                    source.extents.read_at(&file, at, bytes).at(path)?;
                } else {
                    *numbers = unpack(&self.times[column], &events).at(path)?;
                }
            }
            let [starts, ends] = &mut times;
            self.encoding
                .decode(|delta| last_start.wrapping_add(delta), starts, ends);
            last_start = starts[events.len() - 1];

            let lanes = self.lanes(&events, only_thread).at(path)?;
            let passengers = self
                .passengers
                .iter()
                .map(|(_, column)| unpack(column, &events));
            let block = Block {
                starts,
                ends,
                lanes: match lanes.as_slice() {
                    [first, rest @ ..] if rest.iter().all(|lane| lane == first) => {
                        Lanes::Same(*first)
                    }
                    lanes => Lanes::Each(lanes),
                },
                home: home.map(|columns| (self.encoding, columns)),
                passengers: &passengers.collect::<hdf5::Result<Vec<_>>>().at(path)?,
            };
            let fault = block.first_fault();
            if let Some((call, fault)) = fault.filter(|_| !options.salvage) {
                let event = events.start + call;
                let cause = format!("a call of {name:?} {fault} at event {event}; {SALVAGE_HINT}");
                return Err(Error::file(path, cause));
            }
            scan.add(&block, fault.is_some())?;
        }
        Ok(scan)
    }

    /// The lane of each event, or a single one that they all have.
    fn lanes(&self, events: &Range<usize>, only_thread: Option<i64>) -> hdf5::Result<Vec<Lane>> {
        let threads = self.threads.as_ref().filter(|_| only_thread.is_none());
        let thread = only_thread.unwrap_or(-1);
        if threads.is_none() && self.tasks.is_none() {
            return Ok(vec![(thread, -1)]);
        }
        let ids = |column: Option<&Dataset>, absent| match column {
            Some(column) => unpack(column, events),
            None => Ok(vec![absent; events.len()]),
        };
        let lanes = ids(threads, thread)?
            .into_iter()
            .zip(ids(self.tasks.as_ref(), -1)?);
        Ok(lanes
            .map(|(thread, task)| (thread.max(-1), task.max(-1)))
            .collect())
    }
}

/// Where the `times` can be read directly, if they can.
fn place(times: &[Dataset; 2], source: &mut Source) -> Option<Columns> {
    let offset = |column: &Dataset| {
        let is_plain = column.dtype().is_ok_and(|kind| kind.is::<i64>());
        column.offset().filter(|_| is_plain)
    };
    if let [Some(starts), Some(ends)] = times.each_ref().map(offset) {
        return Some(Columns { starts, ends });
    }
    let mut extents = Extents::default();
    chunks::locate(&times[0], &source.file, &mut extents)?;
    let ends = extents.length();
    chunks::locate(&times[1], &source.file, &mut extents)?;
    source.extents = extents.into();
    Some(Columns { starts: 0, ends })
}

fn unpack(column: &Dataset, events: &Range<usize>) -> hdf5::Result<Vec<i64>> {
    let numbers = column
        .read_slice_1d(events.clone())
        .map_err(|cause| unreadable(column, &cause))?;
    Ok(numbers.into_raw_vec_and_offset().0)
}
