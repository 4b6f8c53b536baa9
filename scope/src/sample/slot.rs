//! The memory that one thread's signal handler works in: a stack, a cache and a queue.
//!
//! The queue is a ring of words. A sample is its time, a word with its depth and whether it is
//! whole, and its addresses, innermost first.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::system::{Pages, Tid};
use super::unwind::Rules;

/// Deeper stacks keep this many of their innermost frames.
pub(super) const MAX_DEPTH: usize = 1024;
const RING_WORDS: usize = 16 << 10;
/// An optimised build uses under a quarter of this.
const STACK_BYTES: usize = 128 << 10;

#[repr(C, align(16))]
struct Layout {
    stack: [u8; STACK_BYTES],
    rules: Rules,
    ring: [AtomicU64; RING_WORDS],
}

/// One handler at a time puts samples in, and one collector at a time takes them out.
#[derive(Debug)]
pub(super) struct Slot {
    pub(super) tid: Tid,
    pages: Pages,
    /// How many words have ever been put in, and taken out.
    written: AtomicUsize,
    read: AtomicUsize,
    /// The samples that found the ring full.
    pub(super) lost: AtomicU64,
    /// Set once the thread has shown that it must be sent no signal.
    pub(super) refuses_signal: AtomicBool,
    /// Set while the thread is in the handler, where it blocks every signal.
    pub(super) is_in_handler: AtomicBool,
}

/// A sample as the handler left it.
#[derive(Debug)]
pub(super) struct RawSample<'a> {
    pub(super) time: i64,
    pub(super) is_whole: bool,
    pub(super) addresses: &'a [u64],
}

impl Slot {
    pub(super) fn new(tid: Tid) -> Option<Self> {
        Some(Self {
            tid,
            pages: Pages::zeroed(size_of::<Layout>())?,
            written: AtomicUsize::new(0),
            read: AtomicUsize::new(0),
            lost: AtomicU64::new(0),
            refuses_signal: AtomicBool::new(false),
            is_in_handler: AtomicBool::new(false),
        })
    }

    pub(super) fn stack_top(&self) -> *mut std::ffi::c_void {
        self.pages.start.wrapping_add(STACK_BYTES).cast()
    }

    /// Only the handler of this slot's thread may use it.
    pub(super) fn rules(&self) -> *mut Rules {
        // SAFETY: the pages hold a `Layout`.
        unsafe { &raw mut (*self.pages.start.cast::<Layout>()).rules }
    }

    fn word(&self, position: usize) -> &AtomicU64 {
        // SAFETY: the pages hold a `Layout`, and its ring is only ever used as atomics.
        unsafe { &(*self.pages.start.cast::<Layout>()).ring[position % RING_WORDS] }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting() == 0
    }

    pub(super) fn is_filling_up(&self) -> bool {
        self.waiting() > RING_WORDS / 2
    }

    fn waiting(&self) -> usize {
        self.written
            .load(Acquire)
            .wrapping_sub(self.read.load(Acquire))
    }

    /// Adds a sample. `walk` hands its addresses to the function that it is given, and returns
    /// whether that was the whole stack.
    pub(super) fn put(&self, time: i64, walk: impl FnOnce(&mut dyn FnMut(u64) -> bool) -> bool) {
        if self.waiting() + 2 + MAX_DEPTH > RING_WORDS {
            self.lost.fetch_add(1, Relaxed);
            return;
        }
        let (start, mut depth) = (self.written.load(Relaxed), 0);
        let is_whole = walk(&mut |address| {
            let has_room = depth < MAX_DEPTH;
            if has_room {
                self.word(start + 2 + depth).store(address, Relaxed);
                depth += 1;
            }
            has_room
        });
        self.word(start).store(time as u64, Relaxed);
        self.word(start + 1)
            .store((depth as u64) << 1 | u64::from(is_whole), Relaxed);
        self.written.store(start + 2 + depth, Release);
    }

    /// Takes every sample out, oldest first. `addresses` has room for [`MAX_DEPTH`].
    pub(super) fn take(&self, addresses: &mut Vec<u64>, mut sink: impl FnMut(RawSample<'_>)) {
        let (mut at, end) = (self.read.load(Relaxed), self.written.load(Acquire));
        while at < end {
            let [time, shape] = [at, at + 1].map(|at| self.word(at).load(Relaxed));
            let frames = at + 2..at + 2 + (shape >> 1) as usize;
            at = frames.end;
            addresses.clear();
            addresses.extend(frames.map(|at| self.word(at).load(Relaxed)));
            self.read.store(at, Release);
            sink(RawSample {
                time: time as i64,
                is_whole: shape & 1 == 1,
                addresses,
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(slot: &Slot, time: i64, depth: u64) {
        slot.put(time, |keep| (0..depth).all(keep));
    }

    fn taken(slot: &Slot) -> Vec<(i64, bool, Vec<u64>)> {
        let mut samples = Vec::new();
        slot.take(&mut Vec::new(), |it| {
            samples.push((it.time, it.is_whole, it.addresses.to_vec()))
        });
        samples
    }

    #[test]
    fn samples_come_out_as_they_went_in_all_around_the_ring() {
        let slot = Slot::new(1).unwrap();
        for round in 0..200 {
            put(&slot, round, 301);
            put(&slot, -round, 1);
            let expected = [
                (round, true, Vec::from_iter(0..301)),
                (-round, true, vec![0]),
            ];
            assert_eq!(taken(&slot), expected);
        }
    }

    #[test]
    fn a_stack_that_is_too_deep_keeps_its_top_and_a_full_ring_counts_what_it_loses() {
        let slot = Slot::new(1).unwrap();
        (0..100).for_each(|time| put(&slot, time, 5000));
        let samples = taken(&slot);
        assert_eq!(samples[0], (0, false, Vec::from_iter(0..MAX_DEPTH as u64)));
        assert_eq!(samples.len() as u64 + slot.lost.load(Relaxed), 100);
    }
}
