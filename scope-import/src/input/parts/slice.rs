//! Where calls are kept, and how they are read back.

use std::path::Path;
use std::sync::Arc;

use scope_trace::ids::RegionId;
use scope_trace::spt::Columns;

use super::clock::Clock;
use super::extents::Extents;
use super::file::{Handle, InputFile, Spill};
use crate::error::{At, Result};

/// Calls of one region on one thread that lie together in start order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub region: RegionId,
    /// The position of its region in the file.
    pub row: u32,
    pub calls: u64,
    /// How many of them are outside the window.
    pub left_out: u64,
    /// The start of the first call, before alignment.
    pub first_start: i64,
    /// Index into its rank's sources.
    pub source: u8,
    /// Whether its row was one stretch in start order, which no reading rearranges.
    pub is_in_file_order: bool,
    pub(crate) encoding: Encoding,
    pub(crate) columns: Columns,
}

impl Slice {
    /// How many of its calls the run has.
    pub(crate) fn kept(&self) -> u64 {
        self.calls - self.left_out
    }
}

/// What the two columns of a slice hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Starts and ends.
    Times,
    /// Starts and ends in the other byte order.
    SwappedTimes,
    /// Each start less the one before, and durations.
    Deltas,
    /// Starts and ends in the spill. Any further columns follow at the same distance.
    Spilled,
}

impl Encoding {
    /// Turns a block of the columns into starts and ends, given the start that it begins with.
    pub(crate) fn decode(self, first_start: impl FnOnce(i64) -> i64, a: &mut [i64], b: &mut [i64]) {
        match self {
            Self::Times | Self::Spilled => {}
            Self::SwappedTimes => a
                .iter_mut()
                .chain(b)
                .for_each(|time| *time = time.swap_bytes()),
            Self::Deltas => {
                let Some(first) = a.first_mut() else { return };
                *first = first_start(*first);
                let mut time = 0_i64;
                for (start, end) in a.iter_mut().zip(b) {
                    time = time.wrapping_add(*start);
                    (*start, *end) = (time, time.wrapping_add(*end));
                }
            }
        }
    }
}

/// An input file, and the spill that has those of its calls that were moved.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) file: Arc<InputFile>,
    /// What the columns of its slices count their bytes in.
    pub(crate) extents: Arc<Extents>,
    pub(crate) spill: Spill,
    /// The further columns that its calls have in the spill.
    pub passengers: Vec<&'static str>,
}

impl Source {
    pub(crate) fn new(file: Arc<InputFile>, spill: &Spill) -> Self {
        Self {
            file,
            extents: Arc::default(),
            spill: spill.clone(),
            passengers: Vec::new(),
        }
    }

    pub(crate) fn modified(&self) -> Option<std::time::SystemTime> {
        self.file.modified
    }

    pub(crate) fn path(&self) -> &Path {
        &self.file.path
    }
}

/// A rank's sources, open for one pass.
#[derive(Debug)]
pub(crate) struct Sources<'a> {
    sources: &'a [Source],
    clock: &'a Clock,
    handles: Vec<Handle>,
}

impl<'a> Sources<'a> {
    pub(crate) fn open(sources: &'a [Source], clock: &'a Clock) -> Result<Self> {
        let handles = sources.iter().map(|source| source.file.handle());
        Ok(Self {
            sources,
            clock,
            handles: handles.collect::<Result<_>>()?,
        })
    }

    /// Fills `numbers` from a column of `slice`: 0 and 1 are its times, the rest its passengers.
    pub(crate) fn read(
        &self,
        slice: &Slice,
        column: u64,
        skip: u64,
        numbers: &mut [i64],
    ) -> Result<()> {
        let Columns { starts, ends } = slice.columns.skip(skip);
        let offset = starts.wrapping_add(ends.wrapping_sub(starts).wrapping_mul(column));
        let (index, bytes) = (usize::from(slice.source), bytemuck::cast_slice_mut(numbers));
        let source = &self.sources[index];
        match slice.encoding {
            Encoding::Spilled => source.spill.read_at(offset, bytes),
            _ => source.extents.read_at(&self.handles[index], offset, bytes),
        }
        .at(source.path())
    }
}

/// Reads one slice from its beginning, on the aligned clock.
#[derive(Debug)]
pub(crate) struct Cursor<'a> {
    slice: &'a Slice,
    calls_read: u64,
    last_start: i64,
    /// The starts of a block, then its ends.
    block: Vec<i64>,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(slice: &'a Slice) -> Self {
        Self {
            slice,
            calls_read: 0,
            last_start: 0,
            block: Vec::new(),
            position: 0,
        }
    }

    /// The start and end of the next call, reading up to `ahead` calls if it must read.
    #[inline(always)]
    pub(crate) fn next(&mut self, sources: &Sources, ahead: usize) -> Result<Option<(i64, i64)>> {
        if self.position == self.block.len() / 2 && self.next_block(sources, ahead)?.is_none() {
            return Ok(None);
        }
        let index = self.position;
        self.position += 1;
        Ok(Some((
            self.block[index],
            self.block[self.block.len() / 2 + index],
        )))
    }

    /// The starts and the ends of the next calls, at most `most` of them.
    #[inline(never)]
    pub(crate) fn next_block(
        &mut self,
        sources: &Sources,
        most: usize,
    ) -> Result<Option<(&mut [i64], &mut [i64])>> {
        let count = (self.slice.calls - self.calls_read).min(most as u64) as usize;
        self.position = 0;
        if count == 0 {
            self.block = Vec::new();
            return Ok(None);
        }
        self.block.resize(2 * count, 0);
        let (starts, ends) = self.block.split_at_mut(count);
        sources.read(self.slice, 0, self.calls_read, starts)?;
        sources.read(self.slice, 1, self.calls_read, ends)?;
        let first_start = |delta| match self.calls_read {
            0 => self.slice.first_start,
            _ => self.last_start.wrapping_add(delta),
        };
        self.slice.encoding.decode(first_start, starts, ends);
        self.last_start = starts[count - 1];
        self.calls_read += count as u64;
        sources.clock.align_all(starts);
        sources.clock.align_all(ends);
        Ok(Some((starts, ends)))
    }
}
