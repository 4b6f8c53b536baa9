//! Merges a thread's slices, each of one region, into one stream in start order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use scope::trace::Call;

use super::Rank;
use crate::error::Result;
use crate::input::{Cursor, Slice, Sources};

/// The calls that all cores together may buffer, at 16 bytes each.
const BUFFERED_CALLS: usize = 4 << 20;
/// Below this, reads cost more than the calls in them; above it, buffers fall out of the cache.
const CALLS_PER_READ: (usize, usize) = (32, 2048);
const CALLS_PER_BLOCK: usize = 512;

/// A thread's calls in start order, read from their files as they are asked for.
#[derive(Debug)]
pub struct Calls<'a> {
    sources: Sources<'a>,
    cursors: Vec<Cursor<'a>>,
    calls_per_read: usize,
    /// The next call of each slice.
    heads: BinaryHeap<Reverse<Head>>,
    block: Vec<Call>,
    handed_out: usize,
}

/// Sorts by start, then the longer first, then in the file's order of regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Head {
    start: i64,
    end: Reverse<i64>,
    cursor: u32,
    region: u32,
}

impl<'a> Calls<'a> {
    pub(crate) fn new(rank: &'a Rank, slices: &'a [Slice]) -> Result<Self> {
        let share = BUFFERED_CALLS / rayon::current_num_threads() / slices.len().max(1);
        let calls_per_read = share.clamp(CALLS_PER_READ.0, CALLS_PER_READ.1);
        let sources = Sources::open(rank)?;
        let mut cursors: Vec<_> = slices.iter().map(Cursor::new).collect();
        let mut heads = BinaryHeap::with_capacity(slices.len());
        for (index, (cursor, slice)) in (0..).zip(cursors.iter_mut().zip(slices)) {
            if let Some((start, end)) = cursor.next(&sources, calls_per_read)? {
                let (end, region) = (Reverse(end), slice.region);
                heads.push(Reverse(Head {
                    start,
                    end,
                    cursor: index,
                    region,
                }));
            }
        }
        Ok(Self {
            sources,
            cursors,
            calls_per_read,
            heads,
            block: Vec::new(),
            handed_out: 0,
        })
    }

    /// The next few calls, which is faster than taking them one by one.
    pub(crate) fn next_block(&mut self) -> Result<Option<&[Call]>> {
        if self.handed_out == self.block.len() {
            self.merge_block()?;
        }
        let first = std::mem::replace(&mut self.handed_out, self.block.len());
        Ok(Some(&self.block[first..]).filter(|block| !block.is_empty()))
    }

    fn merge_block(&mut self) -> Result<()> {
        self.block.clear();
        self.handed_out = 0;
        while self.block.len() < CALLS_PER_BLOCK
            && let Some(mut top) = self.heads.peek_mut()
        {
            let Head {
                start,
                end: Reverse(end),
                cursor,
                region,
            } = top.0;
            self.block.push(Call { region, start, end });
            match self.cursors[cursor as usize].next(&self.sources, self.calls_per_read)? {
                Some((start, end)) => (top.0.start, top.0.end) = (start, Reverse(end)),
                None => drop(PeekMut::pop(top)),
            }
        }
        crate::progress::advance(self.block.len() as u64);
        Ok(())
    }
}

impl Iterator for Calls<'_> {
    type Item = Result<Call>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.handed_out == self.block.len()
            && let Err(error) = self.merge_block()
        {
            self.heads.clear();
            self.block.clear();
            return Some(Err(error));
        }
        let call = *self.block.get(self.handed_out)?;
        self.handed_out += 1;
        Some(Ok(call))
    }
}
