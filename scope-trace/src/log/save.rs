//! Writes a snapshot as an `.spt` and an `.spx` file, straight from the log.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use super::lanes::Lanes;
use super::snapshot::Snapshot;
use crate::os::start_writeback;
use crate::output::Draft;
use crate::spt::{self, Heading};
use crate::spx::{self, Checksum, Slice};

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
                let lanes = Lanes::new(file, &places, &mut lane_of)?;
                events.completed_into(lanes)?.finish()?;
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
