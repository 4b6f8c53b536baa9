//! Sorts one thread's calls by region, on their way from its log to the `.spt` file.

use std::fs::File;
use std::io;

use smallvec::SmallVec;

use super::decode::{Event, Repeats, Sink};
use crate::os::start_writeback;
use crate::spt::{ColumnWriter, Columns};
use crate::spx::Slice;

/// The calls that may wait in buffers, over all regions: 2 MiB.
const BUFFERED_CALLS: usize = 128 << 10;
/// After so many words the disk is set to work, so that it does not have all to do at the end.
const WRITEBACK_WORDS: usize = 1 << 20;

pub(super) struct Lanes<'a> {
    file: &'a File,
    /// There are none after a failure.
    lanes: Vec<Lane<'a>>,
    lane_of: &'a [usize],
    words: usize,
    outcome: io::Result<()>,
}

/// The calls of one region.
struct Lane<'a> {
    region: u32,
    writer: ColumnWriter<'a>,
    open_slots: SmallVec<[u64; 2]>,
}

impl<'a> Lanes<'a> {
    /// `lane_of` is scratch space, by region. Entries that other threads left in it are harmless.
    pub(super) fn new(
        file: &'a File,
        places: &[(Slice, Columns)],
        lane_of: &'a mut [usize],
    ) -> io::Result<Self> {
        let share = (BUFFERED_CALLS / places.len().max(1)).clamp(16, 32 << 10) as u64;
        let mut lanes = Vec::new();
        lanes.try_reserve_exact(places.len())?;
        for &(Slice { region, calls, .. }, columns) in places {
            lane_of[region as usize] = lanes.len();
            lanes.push(Lane {
                region,
                writer: ColumnWriter::new(file, columns, calls.min(share) as usize)?,
                open_slots: SmallVec::new(),
            });
        }
        Ok(Self {
            file,
            lanes,
            lane_of,
            words: 0,
            outcome: Ok(()),
        })
    }

    /// Writes what is still buffered.
    pub(super) fn finish(mut self) -> io::Result<()> {
        self.outcome?;
        self.lanes
            .iter_mut()
            .try_for_each(|lane| lane.writer.flush())
    }

    #[inline(always)]
    fn write(&mut self, region: u32, work: impl FnOnce(&mut Lane<'a>) -> io::Result<()>) {
        let index = self.lane_of.get(region as usize);
        if let Some(lane) = index.and_then(|&index| self.lanes.get_mut(index))
            && lane.region == region
            && let Err(error) = work(lane)
        {
            self.fail(error);
        }
    }

    #[cold]
    fn fail(&mut self, error: io::Error) {
        self.outcome = Err(error);
        self.lanes.clear();
    }
}

impl Sink for Lanes<'_> {
    #[inline(always)]
    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Leaf(call) => self.write(call.region, |it| it.writer.push(call.start, call.end)),
            Event::Enter { region, time } => self.write(region, |lane| {
                (lane.writer.begin(time)).map(|slot| lane.open_slots.push(slot))
            }),
            Event::Exit { region, time } => self.write(region, |lane| {
                (lane.open_slots.pop()).map_or(Ok(()), |slot| lane.writer.end(slot, time))
            }),
            _ => {}
        }
    }

    #[inline(never)]
    fn repeats(&mut self, repeats: &mut Repeats<'_>) {
        self.write(repeats.region, |lane| {
            let mut run = *repeats;
            lane.writer.fill(|| run.next_before(i64::MAX));
            *repeats = run;
            Ok(())
        });
    }

    fn chunk_read(&mut self, words: usize) {
        self.words += words;
        if self.words >= WRITEBACK_WORDS {
            self.words = 0;
            start_writeback(self.file);
        }
    }
}
