//! A rank's extras: its `.spx` file, or the copy of one in an HDF5 profile.
//!
//! Frames and side data can be many, so they are read again when they are asked for.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use scope_trace::ids::ThreadId;
use scope_trace::side::Record;
use scope_trace::spx::{self, Block, Checksum};
use scope_trace::tree::FrameTime;
use scope_trace::{Extras, SampleSource, counter};

use super::file::{FileRange, InputFile};
use crate::error::{At, Result};

#[derive(Debug)]
pub(crate) struct Companion {
    file: Arc<InputFile>,
    range: Range<u64>,
    /// Ordered by thread, and within a thread as recorded.
    blocks: Vec<Block>,
    /// The run's index of each of its regions, where a summary or side data needs that.
    pub region_ids: Vec<Option<u32>>,
    /// Whether a later version put sections in it.
    pub has_unknown_sections: bool,
    /// Whether its side data holds addresses.
    pub has_addresses: bool,
    pub sampler: Option<Sampler>,
    /// The names of its counters, in the order of their values.
    pub counters: Vec<String>,
}

/// How a process was sampled. Its stacks can be many, and stay in the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampler {
    pub source: SampleSource,
    /// The time in user code that a sample stands for.
    pub period_ns: i64,
    pub lost: u64,
}

impl Companion {
    /// Also returns the extras, and the checksum of the trace that they belong to.
    pub(crate) fn open(
        file: Arc<InputFile>,
        range: Range<u64>,
    ) -> Result<(Self, Extras, Checksum)> {
        let mut companion = Self {
            file,
            range,
            blocks: Vec::new(),
            has_unknown_sections: false,
            has_addresses: false,
            sampler: None,
            counters: Vec::new(),
            region_ids: Vec::new(),
        };
        let contents = companion.read(spx::read)?;
        companion.blocks = contents.blocks;
        companion.blocks.sort_by_key(|block| block.thread);
        companion.has_unknown_sections = !contents.extras.unknown.is_empty();
        companion.has_addresses = !contents.extras.code.addresses.is_empty();
        companion.sampler = contents.extras.sampling.as_ref().map(|it| Sampler {
            source: it.source,
            period_ns: it.period_ns,
            lost: it.lost,
        });
        let counters = contents.extras.metadata.get(counter::NAMES).into_iter();
        let counters = counters.flat_map(|names| names.split(',').take(counter::MAX_COUNTERS));
        companion.counters = counters.map(str::to_owned).collect();
        Ok((companion, contents.extras, contents.trace))
    }

    pub(crate) fn path(&self) -> &std::path::Path {
        &self.file.path
    }

    pub(crate) fn extras(&self) -> Result<Extras> {
        Ok(self.read(spx::read)?.extras)
    }

    /// The times by frame of a summary, ordered by frame and region.
    pub(crate) fn frame_times(&self) -> Result<Vec<FrameTime>> {
        let mut times = self.extras()?.summary.unwrap_or_default().frame_times;
        times.retain_mut(|time| {
            let region = self.region_ids.get(time.region as usize).copied().flatten();
            region.map(|region| time.region = region).is_some()
        });
        times.sort_unstable_by_key(|time| (time.frame, time.region));
        Ok(times)
    }

    /// Where its side data is.
    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    pub(crate) fn blocks_of(&self, thread: ThreadId) -> &[Block] {
        let thread = thread.index();
        let from = |thread| {
            self.blocks
                .partition_point(|it| (it.thread as usize) < thread)
        };
        &self.blocks[from(thread)..from(thread + 1)]
    }

    /// Follows its threads to their new `places` in a merged rank.
    pub(crate) fn move_threads(&mut self, places: &[u32]) {
        for block in &mut self.blocks {
            block.thread = places[block.thread as usize];
        }
        self.blocks.sort_by_key(|block| block.thread);
    }

    /// Reads the records of one of its blocks, and gives them the run's regions.
    pub(crate) fn read_block(&self, block: &Block, mut sink: impl FnMut(Record<'_>)) -> Result<()> {
        let renumbered = |record: Record<'_>| {
            let region = || self.region_ids.get(record.head as usize).copied().flatten();
            match record.kind.is_regional() {
                true => region()
                    .into_iter()
                    .for_each(|head| sink(Record { head, ..record })),
                false => sink(record),
            }
        };
        self.read(|file| block.read(file, renumbered))
    }

    fn read<T>(&self, read: impl FnOnce(FileRange) -> io::Result<T>) -> Result<T> {
        read(self.file.handle()?.range(self.range.clone())).at(&self.file.path)
    }
}
