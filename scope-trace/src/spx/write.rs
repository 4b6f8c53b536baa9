//! Writes an `.spx` file from front to back.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::block::{self, Block};
use super::extras::Extras;
use super::pair::Checksum;
use super::sections::{self, MAGIC, VERSION};
use crate::side::{Kind, Record, Side};
use crate::wire::Wire;

/// A block ends at this size, which is all that a reader has to hold of a thread's records.
const BLOCK_BYTES: usize = 128 << 10;

/// Takes any records first, one thread after another, and then the extras.
#[derive(Debug)]
pub struct Writer<W> {
    out: W,
    hasher: crc32fast::Hasher,
    buffer: Vec<u8>,
    thread: u32,
    /// That thread's records which are still to be written.
    blocks: BTreeMap<Kind, Vec<u8>>,
}

impl<W: Write> Writer<W> {
    /// Begins the companion of the trace that has this checksum.
    pub fn new(out: W, trace: Checksum) -> io::Result<Self> {
        let mut writer = Self {
            out,
            hasher: crc32fast::Hasher::new(),
            buffer: MAGIC.to_vec(),
            thread: 0,
            blocks: BTreeMap::new(),
        };
        (VERSION, trace).put(&mut writer.buffer);
        writer.send()?;
        Ok(writer)
    }

    /// Adds the next record of `thread`.
    pub fn record(&mut self, thread: u32, record: Record<'_>) -> io::Result<()> {
        if thread != self.thread {
            self.end_blocks()?;
            self.thread = thread;
        }
        let block = self.blocks.entry(record.kind).or_default();
        block.try_reserve(16 + size_of_val(record.words))?;
        Block::put_record(record, block);
        if block.len() >= BLOCK_BYTES {
            self.end_blocks()?;
        }
        Ok(())
    }

    /// Adds `value` as the next record of `thread`.
    pub fn side(&mut self, thread: u32, value: &impl Side) -> io::Result<()> {
        value.encode(|record| self.record(thread, record))
    }

    /// Writes the extras and seals the file.
    pub fn finish(mut self, extras: &Extras) -> io::Result<W> {
        self.end_blocks()?;
        self.buffer.try_reserve_exact(room_for_frames(extras))?;
        sections::put(extras, |tag, contents| self.section(tag, contents))?;
        self.out.write_all(&self.hasher.finalize().to_le_bytes())?;
        Ok(self.out)
    }

    fn end_blocks(&mut self) -> io::Result<()> {
        let thread = self.thread;
        for (kind, records) in std::mem::take(&mut self.blocks) {
            self.buffer.try_reserve(records.len() + 32)?;
            self.section(&block::TAG, &|out| {
                Block::put_heading(thread, kind, out);
                out.extend(&records);
            })?;
        }
        Ok(())
    }

    fn section(&mut self, tag: &[u8; 4], contents: &dyn Fn(&mut Vec<u8>)) -> io::Result<()> {
        self.buffer.extend(tag);
        self.buffer.extend([0; 8]);
        contents(&mut self.buffer);
        let length = self.buffer.len() as u64 - 12;
        self.buffer[4..12].copy_from_slice(&length.to_le_bytes());
        self.send()
    }

    fn send(&mut self) -> io::Result<()> {
        self.hasher.update(&self.buffer);
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

/// A bound on the sections that grow with the run. Growing the buffer for them could abort.
fn room_for_frames(
    Extras {
        frames,
        summary,
        sampling,
        ..
    }: &Extras,
) -> usize {
    let names: usize = frames.names.iter().map(|name| 8 + name.len()).sum();
    let frames = size_of_val(&frames.list[..]) + size_of_val(&frames.values[..]) + names;
    let summary = summary.as_ref().map_or(0, |summary| {
        let trees: usize = summary
            .trees
            .iter()
            .map(|tree| 8 + size_of_val(&tree[..]))
            .sum();
        trees + size_of_val(&summary.frame_times[..])
    });
    let stacks = sampling.as_ref().map_or(0, |it| {
        size_of_val(&it.frames[..]) + size_of_val(&it.folded[..])
    });
    frames.max(summary).max(stacks) + 4096
}
