//! Merges a thread's slices, each of one region, into one stream in start order.

use std::sync::{Arc, mpsc};

use scope_trace::Call;
use scope_trace::ids::ThreadId;

use super::tournament::Tournament;
use crate::error::Result;
use crate::input::{Clip, Cursor, Rank, Slice, Sources};

/// The calls that all cores together may buffer, at 16 bytes each.
const BUFFERED_CALLS: usize = 8 << 20;
/// Below this, reads cost more than the calls in them; above it, buffers fall out of the cache.
const CALLS_PER_READ: (usize, usize) = (32, 2048);
const CALLS_PER_BLOCK: u64 = 4096;
/// From this many calls on, a second core merges while the first takes the results.
const CALLS_WORTH_A_THREAD: u64 = 1 << 20;
const BLOCKS_IN_FLIGHT: usize = 16;
/// The head of a slice that has ended, which comes after any call.
const ENDED: (i64, i64) = (i64::MAX, i64::MIN);

/// A thread's calls in start order, read from their files as they are asked for.
#[derive(Debug)]
pub struct Calls<'a> {
    sources: Arc<Sources<'a>>,
    cursors: Vec<Cursor<'a>>,
    calls_per_read: usize,
    slices: &'a [Slice],
    /// The window, and the thread that the slices are of.
    clip: Option<(&'a Clip, ThreadId)>,
    /// The end of each slice's next call. Its start is in `order`.
    ends: Vec<i64>,
    order: Tournament,
    unmerged: u64,
    block: Vec<Call>,
    /// How much of the block has been handed out.
    taken: usize,
}

impl<'a> Calls<'a> {
    /// The calls of a thread that are in the window.
    pub(super) fn of_thread(rank: &'a Rank, thread: ThreadId) -> Result<Self> {
        let clip = rank.clip.as_ref().map(|clip| (clip, thread));
        Ok(Self {
            clip,
            ..Self::new(rank, &rank.thread(thread).slices)?
        })
    }

    /// All the calls of `slices`, whatever the window.
    pub(super) fn new(rank: &'a Rank, slices: &'a [Slice]) -> Result<Self> {
        Self::among(1, Arc::new(rank.open_sources()?), slices)
    }

    /// The same, as one of `streams` that a core reads side by side.
    pub(super) fn among(
        streams: usize,
        sources: Arc<Sources<'a>>,
        slices: &'a [Slice],
    ) -> Result<Self> {
        let readers = rayon::current_num_threads().max(2) * streams;
        let share = BUFFERED_CALLS / readers / slices.len().max(1);
        let calls_per_read = share.clamp(CALLS_PER_READ.0, CALLS_PER_READ.1);
        let mut cursors: Vec<_> = slices.iter().map(Cursor::new).collect();
        let heads = cursors
            .iter_mut()
            .map(|cursor| Ok(cursor.next(&sources, calls_per_read)?.unwrap_or(ENDED)));
        let (starts, ends): (Vec<_>, Vec<_>) = heads.collect::<Result<_>>()?;
        Ok(Self {
            order: Tournament::new(&starts, |a, b| encloses(&ends, a, b)),
            unmerged: slices.iter().map(|slice| slice.calls).sum(),
            block: Vec::new(),
            taken: 0,
            clip: None,
            sources,
            cursors,
            calls_per_read,
            slices,
            ends,
        })
    }

    /// The next few calls, which is faster than taking them one by one.
    pub(crate) fn next_block(&mut self) -> Result<Option<&[Call]>> {
        self.refill()?;
        let first = std::mem::replace(&mut self.taken, self.block.len());
        Ok(Some(&self.block[first..]).filter(|calls| !calls.is_empty()))
    }

    /// Hands all the calls to `take`, a few at a time, which is the fastest way to get them.
    pub(crate) fn for_each_block(mut self, mut take: impl FnMut(&[Call])) -> Result<()> {
        if self.unmerged < CALLS_WORTH_A_THREAD || rayon::current_num_threads() == 1 {
            while let Some(calls) = self.next_block()? {
                take(calls);
            }
            return Ok(());
        }
        // Merging straight into memory that the other core has read is twice as slow as copying.
        let mut blocks =
            std::iter::from_fn(move || Some(self.next_block().transpose()?.map(<[Call]>::to_vec)));
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(BLOCKS_IN_FLIGHT);
            std::thread::Builder::new().spawn_scoped(scope, move || {
                blocks.try_for_each(|block| sender.send(block))
            })?;
            receiver
                .into_iter()
                .try_for_each(|block| block.map(|calls| take(&calls)))
        })
    }

    #[inline]
    fn refill(&mut self) -> Result<()> {
        // A window can leave nothing of a block.
        while self.taken == self.block.len() && self.unmerged > 0 {
            self.taken = 0;
            self.merge_block().inspect_err(|_| self.block.clear())?;
        }
        Ok(())
    }

    fn merge_block(&mut self) -> Result<()> {
        let count = self.unmerged.min(CALLS_PER_BLOCK);
        // A failure leaves nothing to merge, and so ends the stream.
        let rest = std::mem::take(&mut self.unmerged) - count;
        self.block.resize(
            count as usize,
            Call {
                region: 0,
                start: 0,
                end: 0,
            },
        );
        let (cursors, ends) = (self.cursors.as_mut_slice(), self.ends.as_mut_slice());
        for call in &mut self.block {
            let (slice, start) = self.order.winner();
            *call = Call {
                region: self.slices[slice].region.0,
                start,
                end: ends[slice],
            };
            let (start, end) = cursors[slice]
                .next(&self.sources, self.calls_per_read)?
                .unwrap_or(ENDED);
            ends[slice] = end;
            self.order.advance(start, |a, b| encloses(ends, a, b));
        }
        self.unmerged = rest;
        // Calls are cut only once they are in order: two that both outlast the window come out
        // equal, and nothing but that order says which encloses the other.
        if let Some((clip, thread)) = self.clip {
            self.block.retain_mut(|call| {
                let times = clip.call(thread, call.start, call.end);
                times.map(|times| (call.start, call.end) = times).is_some()
            });
        }
        crate::progress::advance(self.block.len() as u64);
        Ok(())
    }
}

/// Of two slices whose next calls start together, whether the first has the longer call, or else
/// the earlier place in the file.
#[cold]
fn encloses(ends: &[i64], first: usize, second: usize) -> bool {
    (ends[first], second) > (ends[second], first)
}

impl Iterator for Calls<'_> {
    type Item = Result<Call>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Err(error) = self.refill() {
            return Some(Err(error));
        }
        let call = *self.block.get(self.taken)?;
        self.taken += 1;
        Some(Ok(call))
    }
}
