//! The first pass over a region's calls, which checks them and cuts them into slices.
//!
//! Whatever a file holds, each slice comes out in start order and of one thread, so later passes
//! only have to merge. Calls stay where they are, unless that would take too many slices.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;

use scope_trace::ids::RegionId;
use scope_trace::spt::Columns;
use scope_trace::table::units;

use super::file::Spill;
use super::rank::{Thread, hull};
use super::slice::{Encoding, Slice};
use crate::error::Result;

/// How many calls are scanned at a time.
pub(crate) const BLOCK_CALLS: u64 = 16 << 10;
/// A block that falls into more pieces than this is sorted into the spill.
const MAX_PIECES: usize = 64;
/// Times are kept below this in size, so that the difference of any two fits.
const TIME_LIMIT: i64 = 1 << 62;

/// What calls nest within: a thread and a Python task, each -1 if there is none.
pub(crate) type Lane = (i64, i64);

/// Consecutive calls of a row.
pub(crate) struct Block<'a> {
    pub starts: &'a [i64],
    pub ends: &'a [i64],
    pub lanes: Lanes<'a>,
    /// Where they can be read again, if they can.
    pub home: Option<(Encoding, Columns)>,
    /// Further values for each call, which go to the spill with it.
    pub passengers: &'a [Vec<i64>],
}

pub(crate) enum Lanes<'a> {
    Same(Lane),
    Each(&'a [Lane]),
}

impl Block<'_> {
    /// The first call that cannot be one, and why.
    pub(crate) fn first_fault(&self) -> Option<(usize, &'static str)> {
        let calls = || self.starts.iter().zip(self.ends);
        // No early exit, so that the usual case is vectorised.
        if calls().fold(0, |all, (&start, &end)| all | margins(start, end)) >= 0 {
            return None;
        }
        let index = calls().position(|(&start, &end)| !is_call(start, end))?;
        let is_reversed = self.ends[index] < self.starts[index];
        Some((
            index,
            if is_reversed {
                "ends before it starts"
            } else {
                "has an impossible time"
            },
        ))
    }

    fn columns(&self) -> impl Iterator<Item = &[i64]> {
        let passengers = self.passengers.iter().map(Vec::as_slice);
        [self.starts, self.ends].into_iter().chain(passengers)
    }

    fn lane(&self, index: usize) -> Lane {
        match self.lanes {
            Lanes::Same(lane) => lane,
            Lanes::Each(lanes) => lanes[index],
        }
    }

    fn key(&self, index: usize) -> (i64, Reverse<i64>) {
        (self.starts[index], Reverse(self.ends[index]))
    }

    /// The longest stretches that are in order and of one lane.
    fn pieces(&self) -> Vec<Range<usize>> {
        let count = self.starts.len();
        let pairs = self.starts.iter().zip(self.starts.iter().skip(1));
        let gaps = pairs.map(|(before, after)| after.wrapping_sub(*before).wrapping_sub(1));
        let is_ascending = gaps.fold(0, |all, gap| all | gap) >= 0;
        let mut cuts = vec![0];
        if !(is_ascending && matches!(self.lanes, Lanes::Same(_))) {
            let is_cut =
                |&i: &usize| self.lane(i - 1) != self.lane(i) || self.key(i - 1) > self.key(i);
            cuts.extend((1..count).filter(is_cut));
        }
        cuts.push(count);
        cuts.windows(2)
            .map(|cut| cut[0]..cut[1])
            .filter(|piece| !piece.is_empty())
            .collect()
    }
}

#[inline]
pub(super) fn is_call(start: i64, end: i64) -> bool {
    margins(start, end) >= 0
}

/// Negative unless `-TIME_LIMIT < start <= end < TIME_LIMIT`. Every processor can subtract several
/// numbers at once, but not all can compare them so.
#[inline]
fn margins(start: i64, end: i64) -> i64 {
    let most = TIME_LIMIT - 1;
    start.wrapping_add(most) | end.wrapping_sub(start) | most.wrapping_sub(end)
}

/// The warning for calls that a salvage left out, if there were any.
pub(crate) fn losses(path: &Path, faults: u64) -> Option<String> {
    let calls = units::counted(faults, "call");
    (faults > 0).then(|| format!("{}: lost {calls} with impossible times", path.display()))
}

/// A slice, with what its thread needs to know of it.
pub(crate) struct Piece {
    pub lane: Lane,
    slice: Slice,
    last: (i64, Reverse<i64>),
    last_end: i64,
}

impl Piece {
    pub(crate) fn give_to(self, thread: &mut Thread) {
        thread.span = hull([thread.span.clone(), self.slice.first_start..self.last_end]);
        thread.slices.push(self.slice);
    }
}

/// Collects the slices of one row, block by block.
pub(crate) struct Scan<'a> {
    spill: &'a Spill,
    region: u32,
    row: u32,
    pieces: Vec<Piece>,
    is_in_file_order: bool,
    /// How many calls were left out, because they cannot be calls.
    pub faults: u64,
}

impl<'a> Scan<'a> {
    pub(crate) fn new(spill: &'a Spill, region: u32, row: u32) -> Self {
        Self {
            spill,
            region,
            row,
            pieces: Vec::new(),
            is_in_file_order: true,
            faults: 0,
        }
    }

    /// Adds a block, in which [`Block::first_fault`] found a fault or did not.
    pub(crate) fn add(&mut self, block: &Block, has_faults: bool) -> Result<()> {
        let pieces = block.pieces();
        let follows = |open: &Piece| open.lane == block.lane(0) && open.last <= block.key(0);
        self.is_in_file_order &=
            !has_faults && pieces.len() == 1 && self.pieces.last().is_none_or(follows);
        match block
            .home
            .filter(|_| !has_faults && pieces.len() <= MAX_PIECES)
        {
            Some(home) => pieces
                .into_iter()
                .for_each(|piece| self.keep(block, piece, home)),
            None if !has_faults && pieces.len() == 1 => {
                let (count, numbers) =
                    (block.starts.len(), Vec::from_iter(block.columns()).concat());
                self.keep(block, 0..count, self.spilled(&numbers, count)?);
            }
            None => self.sort_into_spill(block)?,
        }
        crate::progress::advance(block.starts.len() as u64);
        Ok(())
    }

    pub(crate) fn into_pieces(self) -> impl Iterator<Item = Piece> + use<> {
        let is_in_file_order = self.is_in_file_order;
        self.pieces.into_iter().map(move |piece| Piece {
            slice: Slice {
                is_in_file_order,
                ..piece.slice
            },
            ..piece
        })
    }

    fn keep(
        &mut self,
        block: &Block,
        calls: Range<usize>,
        (encoding, columns): (Encoding, Columns),
    ) {
        let (lane, columns) = (block.lane(calls.start), columns.skip(calls.start as u64));
        let (first, last) = (block.key(calls.start), block.key(calls.end - 1));
        let last_end = block.ends[calls.clone()]
            .iter()
            .fold(i64::MIN, |a, &b| a.max(b));
        let calls = calls.len() as u64;
        if let Some(open) = self.pieces.last_mut()
            && (open.lane, open.slice.encoding) == (lane, encoding)
            && open.slice.columns.skip(open.slice.calls) == columns
            && open.last <= first
        {
            open.slice.calls += calls;
            (open.last, open.last_end) = (last, open.last_end.max(last_end));
            return;
        }
        let Self { region, row, .. } = *self;
        let slice = Slice {
            region: RegionId(region),
            row,
            calls,
            left_out: 0,
            first_start: first.0,
            source: 0,
            is_in_file_order: true,
            encoding,
            columns,
        };
        self.pieces.push(Piece {
            lane,
            slice,
            last,
            last_end,
        });
    }

    /// Puts the columns of `count` calls in the spill, and returns their new home.
    fn spilled(&self, columns: &[i64], count: usize) -> Result<(Encoding, Columns)> {
        let starts = self.spill.append(columns)?;
        let ends = starts + 8 * count as u64;
        Ok((Encoding::Spilled, Columns { starts, ends }))
    }

    fn sort_into_spill(&mut self, block: &Block) -> Result<()> {
        let is_whole = |&index: &usize| is_call(block.starts[index], block.ends[index]);
        let mut order: Vec<_> = (0..block.starts.len()).filter(is_whole).collect();
        order.sort_by_key(|&index| (block.lane(index), block.key(index)));
        let count = order.len();
        self.faults += (block.starts.len() - count) as u64;

        let mut sorted = Vec::new();
        for column in block.columns() {
            sorted.extend(order.iter().map(|&index| column[index]));
        }
        let home = self.spilled(&sorted, count)?;
        let lanes: Vec<_> = order.iter().map(|&index| block.lane(index)).collect();
        let (starts, ends) = sorted[..2 * count].split_at(count);
        let block = Block {
            starts,
            ends,
            lanes: Lanes::Each(&lanes),
            home: None,
            passengers: &[],
        };
        block
            .pieces()
            .into_iter()
            .for_each(|piece| self.keep(&block, piece, home));
        Ok(())
    }
}
