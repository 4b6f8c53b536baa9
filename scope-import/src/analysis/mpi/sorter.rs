//! Sorts more records than fit in memory, with one temporary file.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::{env, mem, vec};

use crate::error::{At, Result};

/// What a sorter holds at most, both while it is filled and while it is read.
const MEMORY: usize = 16 << 20;
const WORD: usize = size_of::<u64>();

/// Two numbers as one word, which sorts by the first.
pub(super) fn pair(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn unpair(word: u64) -> (u32, u32) {
    ((word >> 32) as u32, word as u32)
}

/// A time as a word that sorts as it does, also below zero.
pub(super) fn word(time: i64) -> u64 {
    (time ^ i64::MIN).cast_unsigned()
}

pub(super) fn time(word: u64) -> i64 {
    word.cast_signed() ^ i64::MIN
}

/// Takes records in any order, and gives them back in ascending order.
pub(super) struct Sorter<const N: usize> {
    capacity: usize,
    held: Vec<[u64; N]>,
    file: Option<File>,
    /// The sorted stretches of the file, counted in records.
    stretches: Vec<Range<usize>>,
}

impl<const N: usize> Default for Sorter<N> {
    fn default() -> Self {
        Self::holding(MEMORY / (N * WORD))
    }
}

impl<const N: usize> Sorter<N> {
    fn holding(capacity: usize) -> Self {
        Self {
            capacity,
            held: Vec::new(),
            file: None,
            stretches: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, record: [u64; N]) -> Result<()> {
        if self.held.len() == self.capacity {
            self.spill().at(&env::temp_dir())?;
        }
        self.held.push(record);
        Ok(())
    }

    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        self.held.sort_unstable();
        let mut out = BufWriter::with_capacity(1 << 18, file);
        for record in &self.held {
            out.write_all(record.map(u64::to_ne_bytes).as_flattened())?;
        }
        let start = self.stretches.last().map_or(0, |last| last.end);
        self.stretches.push(start..start + self.held.len());
        self.held.clear();
        out.flush()
    }

    pub(super) fn sorted(mut self) -> Result<Sorted<N>> {
        let mut sources = Vec::new();
        if self.file.is_some() {
            self.spill().at(&env::temp_dir())?;
            let unread = self.stretches.into_iter();
            sources.extend(unread.map(|unread| (Vec::new().into_iter(), unread)));
        } else {
            self.held.sort_unstable();
            sources.push((self.held.into_iter(), 0..0));
        }
        let mut sources = Sources {
            block: (self.capacity / sources.len()).clamp(1, 1024),
            file: self.file,
            list: sources,
        };
        let mut heads = BinaryHeap::new();
        for index in 0..sources.list.len() {
            heads.extend(sources.next(index)?.map(|head| Reverse((head, index))));
        }
        Ok(Sorted { sources, heads })
    }
}

/// The records of a [`Sorter`], in ascending order.
pub(super) struct Sorted<const N: usize> {
    sources: Sources<N>,
    /// The least record of each source that has one left.
    heads: BinaryHeap<Reverse<([u64; N], usize)>>,
}

impl<const N: usize> Sorted<N> {
    pub(super) fn peek(&self) -> Option<&[u64; N]> {
        self.heads.peek().map(|Reverse((record, _))| record)
    }

    pub(super) fn take_if(
        &mut self,
        is_wanted: impl FnOnce(&[u64; N]) -> bool,
    ) -> Result<Option<[u64; N]>> {
        match self.peek().is_some_and(is_wanted) {
            true => self.take(),
            false => Ok(None),
        }
    }

    pub(super) fn take(&mut self) -> Result<Option<[u64; N]>> {
        let Some(mut least) = self.heads.peek_mut() else {
            return Ok(None);
        };
        Ok(Some(match self.sources.next(least.0.1)? {
            Some(next) => mem::replace(&mut least.0.0, next),
            None => PeekMut::pop(least).0.0,
        }))
    }
}

struct Sources<const N: usize> {
    file: Option<File>,
    /// How many records to read at a time.
    block: usize,
    /// Of each stretch, what has been read and what is still in the file.
    list: Vec<(vec::IntoIter<[u64; N]>, Range<usize>)>,
}

impl<const N: usize> Sources<N> {
    fn next(&mut self, index: usize) -> Result<Option<[u64; N]>> {
        let (read, unread) = &mut self.list[index];
        if let (0, 1.., Some(file)) = (read.len(), unread.len(), &mut self.file) {
            let count = unread.len().min(self.block);
            let records = read_records(file, unread.start, count);
            *read = records.at(&env::temp_dir())?.into_iter();
            unread.start += count;
        }
        Ok(read.next())
    }
}

fn read_records<const N: usize>(
    file: &mut File,
    first: usize,
    count: usize,
) -> io::Result<Vec<[u64; N]>> {
    let mut records = vec![[[0; WORD]; N]; count];
    file.seek(SeekFrom::Start((first * N * WORD) as u64))?;
    file.read_exact(records.as_flattened_mut().as_flattened_mut())?;
    Ok(records.iter().map(|r| r.map(u64::from_ne_bytes)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_in_order_however_many_went_to_disk() {
        for (count, capacity) in [(0, 4), (4, 4), (5, 4), (1000, 7), (5000, 2500)] {
            let mut records: Vec<_> = (0..count).map(|i| [i * 7919 % 101, !i]).collect();
            let mut sorter = Sorter::holding(capacity);
            records.iter().for_each(|&r| sorter.push(r).unwrap());
            assert_eq!(sorter.file.is_some(), count > capacity as u64);

            let mut sorted = sorter.sorted().unwrap();
            let back: Vec<_> = std::iter::from_fn(|| sorted.take().unwrap()).collect();
            records.sort_unstable();
            assert_eq!(back, records);
        }
    }
}
