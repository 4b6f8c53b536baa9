//! Writes a trace in place. Counts are known ahead, so each call goes straight to its offset.

use std::fs::File;
use std::io;

use super::{MAGIC, VERSION};
use crate::model::{Call, Location};
use crate::output::{check_size_limit, write_at};

/// What precedes a region's calls.
#[derive(Clone, Copy, Debug)]
pub struct Heading<'a> {
    /// The region's name.
    pub name: &'a str,
    /// Its first location.
    pub location: Option<&'a Location>,
    /// How many calls follow.
    pub calls: u64,
}

/// Where in the file a run of calls begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    /// The byte offset of the first start.
    pub starts: u64,
    /// The byte offset of the first end.
    pub ends: u64,
}

impl Columns {
    /// The columns that begin `calls` further on.
    #[must_use]
    pub fn skip(self, calls: u64) -> Self {
        Self {
            starts: self.starts + 8 * calls,
            ends: self.ends + 8 * calls,
        }
    }
}

/// Writes all but the timestamps, and returns where each region's belong.
pub fn lay_out(file: &File, rank: u32, regions: &[Heading]) -> io::Result<Vec<Columns>> {
    let mut header = MAGIC.to_vec();
    header.extend(VERSION.to_ne_bytes());
    header.extend(narrow(rank)?.to_ne_bytes());
    header.extend((regions.len() as u64).to_ne_bytes());
    write_at(file, 0, &header)?;

    let mut offset = header.len() as u64;
    let mut columns = Vec::with_capacity(regions.len());
    for region in regions {
        header.clear();
        for text in [region.name, region.location.map_or("", |at| &at.file)] {
            header.extend(narrow(text.len())?.to_ne_bytes());
            header.extend(text.as_bytes());
        }
        let line = region.location.and_then(|at| narrow(at.line?).ok());
        header.extend(line.unwrap_or(-1).to_ne_bytes());
        header.extend(region.calls.to_ne_bytes());

        let starts = offset + header.len() as u64;
        let ends = starts + 8 * region.calls;
        check_size_limit(ends + 8 * region.calls)?;
        write_at(file, offset, &header)?;
        columns.push(Columns { starts, ends });
        offset = ends + 8 * region.calls;
    }
    Ok(columns)
}

fn narrow(number: impl TryInto<i32>) -> io::Result<i32> {
    number
        .try_into()
        .map_err(|_| io::Error::other("a rank or a name's length exceeds 2147483647"))
}

/// Fills one run of calls through a small buffer. Calls begin in order and may end in any.
#[derive(Debug)]
pub struct ColumnWriter<'a> {
    file: &'a File,
    columns: Columns,
    /// The calls before this one have left the buffer.
    first_buffered: u64,
    buffered: usize,
    starts: Vec<[u8; 8]>,
    ends: Vec<[u8; 8]>,
}

impl<'a> ColumnWriter<'a> {
    /// A writer that buffers `capacity` calls.
    pub fn new(file: &'a File, columns: Columns, capacity: usize) -> io::Result<Self> {
        let buffer = || {
            let mut buffer = Vec::new();
            buffer.try_reserve_exact(capacity.max(1))?;
            buffer.resize(capacity.max(1), [0; 8]);
            io::Result::Ok(buffer)
        };
        Ok(Self {
            file,
            columns,
            first_buffered: 0,
            buffered: 0,
            starts: buffer()?,
            ends: buffer()?,
        })
    }

    /// Adds a call that has ended.
    #[inline(always)]
    pub fn push(&mut self, start: i64, end: i64) -> io::Result<()> {
        if self.buffered == self.starts.len() {
            self.flush()?;
        }
        self.starts[self.buffered] = start.to_ne_bytes();
        self.ends[self.buffered] = end.to_ne_bytes();
        self.buffered += 1;
        Ok(())
    }

    /// Adds calls for as long as `next` has any, and the buffer has room.
    #[inline(always)]
    pub(crate) fn fill(&mut self, mut next: impl FnMut() -> Option<Call>) {
        let free = (self.starts[self.buffered..].iter_mut()).zip(&mut self.ends[self.buffered..]);
        let filled = free.map_while(|(start, end)| {
            next().map(|call| (*start, *end) = (call.start.to_ne_bytes(), call.end.to_ne_bytes()))
        });
        self.buffered += filled.count();
    }

    /// Adds a call, and returns the slot to pass to [`end`](Self::end).
    #[inline(always)]
    pub fn begin(&mut self, start: i64) -> io::Result<u64> {
        self.push(start, 0)?;
        Ok(self.first_buffered + self.buffered as u64 - 1)
    }

    /// Completes the call in `slot`.
    #[inline]
    pub fn end(&mut self, slot: u64, end: i64) -> io::Result<()> {
        match slot.checked_sub(self.first_buffered) {
            Some(index) => self.ends[index as usize] = end.to_ne_bytes(),
            None => write_at(self.file, self.columns.skip(slot).ends, &end.to_ne_bytes())?,
        }
        Ok(())
    }

    /// Writes what is buffered.
    #[cold]
    pub fn flush(&mut self) -> io::Result<()> {
        let (at, count) = (self.columns.skip(self.first_buffered), self.buffered);
        write_at(self.file, at.starts, self.starts[..count].as_flattened())?;
        write_at(self.file, at.ends, self.ends[..count].as_flattened())?;
        (self.first_buffered, self.buffered) = (self.first_buffered + count as u64, 0);
        Ok(())
    }
}
