//! Writes a snapshot as an `.spt` and an `.spx` file, straight from the log.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use smallvec::SmallVec;

use super::decode::Event;
use super::digest::Events;
use super::snapshot::Snapshot;
use crate::os::start_writeback;
use crate::output::Draft;
use crate::spt::{self, ColumnWriter, Columns, Heading};
use crate::spx::{self, Checksum, Slice};

/// The calls that may wait in buffers, over all regions: 2 MiB.
const BUFFERED_CALLS: usize = 128 << 10;
/// After so many events the disk is set to work on them, so that it need not do all at the end.
const WRITEBACK_EVENTS: u32 = 1 << 19;

impl Snapshot {
    /// Replaces the trace at `path` and its extras. Whenever the process dies, the old pair or
    /// the new one is whole.
    pub fn save(&mut self, path: &Path) -> io::Result<()> {
        self.extras.slices = self.slices();
        let trace = Draft::new(path)?;
        self.write_calls(trace.file())?;
        start_writeback(trace.file());
        trace.file().rewind()?;
        let checksum = Checksum::of(trace.file())?;

        let mut extras = spx::Writer::new(Draft::new(&spx::paths(path)[1])?, checksum)?;
        self.write_records(&mut extras)?;
        spx::commit_pair(path, trace, extras.finish(&self.extras)?)
    }

    /// Each region's threads come earliest first: readers take the first start as the minimum.
    fn slices(&self) -> Vec<Slice> {
        let mut slices = BTreeMap::new();
        for (thread, calls) in (0..).zip(&self.threads).filter(|(_, t)| t.events.is_some()) {
            for (region, stats) in calls.tree.by_region() {
                let slice = Slice {
                    region: region.0,
                    thread,
                    calls: stats.calls - calls.folded.get(&region.0).unwrap_or(&0),
                };
                slices.insert((region, stats.first_start, thread), slice);
            }
        }
        slices.into_values().collect()
    }

    fn write_calls(&self, file: &File) -> io::Result<()> {
        let regions = || self.extras.slices.chunk_by(|a, b| a.region == b.region);
        let heading = |slices: &[Slice]| {
            let info = &self.extras.regions[slices[0].region as usize];
            let calls = slices.iter().map(|slice| slice.calls).sum();
            Heading {
                name: &info.name,
                location: info.locations.first(),
                calls,
            }
        };
        let columns = spt::lay_out(file, self.rank, &Vec::from_iter(regions().map(heading)))?;

        let mut places = vec![Vec::new(); self.threads.len()];
        for (slices, mut columns) in regions().zip(columns) {
            for slice in slices {
                places[slice.thread as usize].push((*slice, columns));
                columns = columns.skip(slice.calls);
            }
        }
        let mut lane_of = vec![0; self.extras.regions.len()];
        for (thread, places) in self.threads.iter().zip(places) {
            if let Some(events) = &thread.events {
                write_thread(file, events, &places, &mut lane_of)?;
            }
        }
        Ok(())
    }

    fn write_records(&self, writer: &mut spx::Writer<Draft>) -> io::Result<()> {
        for (index, thread) in (0..).zip(&self.threads) {
            let mut written = Ok(());
            for events in thread.side_logs() {
                events.records(|record| {
                    if written.is_ok() {
                        written = writer.record(index, record);
                    }
                })?;
            }
            written?;
            let mut open = thread.open.iter();
            open.try_for_each(|call| writer.side(index, call))?;
            let mut awaited = thread.awaited.iter();
            awaited.try_for_each(|it| writer.side(index, it))?;
        }
        Ok(())
    }
}

/// One region's calls on their way to the file.
struct Lane<'a> {
    region: u32,
    writer: ColumnWriter<'a>,
    open_slots: SmallVec<[u64; 2]>,
}

impl Lane<'_> {
    /// Begins a call, ends the innermost one, or both.
    #[inline(always)]
    fn write(&mut self, start: Option<i64>, end: Option<i64>) -> io::Result<()> {
        match (start, end) {
            (Some(start), Some(end)) => self.writer.push(start, end)?,
            (Some(start), None) => self.open_slots.push(self.writer.begin(start)?),
            (None, end) => {
                if let Some((slot, end)) = self.open_slots.pop().zip(end) {
                    self.writer.end(slot, end)?;
                }
            }
        }
        Ok(())
    }
}

/// `lane_of` is scratch space, by region. Entries that other threads left in it are harmless.
fn write_thread(
    file: &File,
    events: &Events,
    places: &[(Slice, Columns)],
    lane_of: &mut [usize],
) -> io::Result<()> {
    let share = (BUFFERED_CALLS / places.len().max(1)).clamp(16, 32 << 10) as u64;
    let mut lanes = Vec::new();
    lanes.try_reserve_exact(places.len())?;
    for &(Slice { region, calls, .. }, columns) in places {
        lane_of[region as usize] = lanes.len();
        let writer = ColumnWriter::new(file, columns, calls.min(share) as usize)?;
        lanes.push(Lane {
            region,
            writer,
            open_slots: SmallVec::new(),
        });
    }

    let (mut failure, mut count) = (None, 0_u32);
    events.completed(
        #[inline(always)]
        |event| {
            let (region, start, end) = match event {
                Event::Leaf(call) => (call.region, Some(call.start), Some(call.end)),
                Event::Enter { region, time } => (region, Some(time), None),
                Event::Exit { region, time } => (region, None, Some(time)),
                _ => return,
            };
            let lane = lane_of
                .get(region as usize)
                .and_then(|&lane| lanes.get_mut(lane));
            let Some(lane) = lane.filter(|lane| lane.region == region && failure.is_none()) else {
                return;
            };
            if let Err(error) = lane.write(start, end) {
                failure = Some(error);
            }
            count = count.wrapping_add(1);
            if count.is_multiple_of(WRITEBACK_EVENTS) {
                start_writeback(file);
            }
        },
    )?;
    failure.map_or_else(
        || lanes.iter_mut().try_for_each(|lane| lane.writer.flush()),
        Err,
    )
}
