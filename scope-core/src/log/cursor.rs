//! The hot path: where a thread's next word goes.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use scope_trace::log::{Scale, Words, event};
use scope_trace::sync::AtomicU64;

use super::chunk::Chunk;
use crate::clock::{Clock, Window};

/// Words at the end of a chunk that are kept for the exits of open calls, should no further
/// chunk be available.
const RESERVE: usize = 256;

/// The free part of the live chunk, and the window of ticks that its last anchor covers.
///
/// `next` and `end` are both null, or point into `chunk`, whose words from `next` on are unwritten.
pub(crate) struct Cursor {
    next: Cell<*const AtomicU64>,
    end: Cell<*const AtomicU64>,
    base: Cell<u64>,
    window: Cell<u64>,
    clock: Cell<&'static Clock>,
    scale: Cell<Scale>,
    chunk: Cell<Option<Arc<Chunk>>>,
}

impl Cursor {
    /// Where `next`, `end`, `base` and `window` lie, for [`raw`](crate::record::raw).
    pub(crate) const OFFSETS: [usize; 4] = [
        offset_of!(Self, next),
        offset_of!(Self, end),
        offset_of!(Self, base),
        offset_of!(Self, window),
    ];

    pub(crate) const fn new() -> Self {
        static NO_CLOCK_YET: Clock = Clock::System;
        Self {
            next: Cell::new(ptr::null()),
            end: Cell::new(ptr::null()),
            base: Cell::new(0),
            window: Cell::new(0),
            clock: Cell::new(&NO_CLOCK_YET),
            scale: Cell::new(Scale {
                origin_ns: 0,
                rate: 0,
            }),
            chunk: Cell::new(None),
        }
    }

    #[inline(always)]
    pub(crate) fn clock(&self) -> &'static Clock {
        self.clock.get()
    }

    /// Appends an enter or exit. Where it needs a new chunk or anchor, returns its tick instead.
    ///
    /// `scope-fortran/src/instrument/x86_64.rs` does the same in assembly.
    #[inline(always)]
    pub(crate) fn stamp_at(&self, tick: u64, tag: u32) -> Result<(), u64> {
        // A counter that stepped back wraps around, and so falls outside the window too.
        let elapsed = tick.wrapping_sub(self.base.get());
        let next = self.next.get();
        if elapsed >= self.window.get() || next >= self.end.get() {
            return Err(tick);
        }
        // SAFETY: `next < end`, so it points at a word of the chunk that `self` keeps alive.
        unsafe { &*next }.store(event::word(elapsed as u32, tag), Release);
        self.next.set(next.wrapping_add(1));
        Ok(())
    }

    /// Appends a record that comes in two parts, if there is room.
    #[inline(always)]
    pub(crate) fn append(&self, [front, back]: [&[u64]; 2]) -> bool {
        let length = front.len() + back.len();
        if !self.has_room(length) {
            return false;
        }
        // SAFETY: these words lie before `end`, in the chunk that `self` keeps alive.
        let slots = unsafe { std::slice::from_raw_parts(self.next.get(), length) };
        let fill = |slots: &[AtomicU64], words: &[u64]| {
            for (slot, &word) in slots.iter().zip(words) {
                slot.store(word, Relaxed);
            }
        };
        fill(&slots[1..], &front[1..]);
        fill(&slots[front.len()..], back);
        slots[0].store(front[0], Release);
        self.next.set(slots.as_ptr_range().end);
        true
    }

    #[inline]
    pub(crate) fn has_room(&self, words: usize) -> bool {
        self.next.get().wrapping_add(words) <= self.end.get()
    }

    /// Runs `write` with the reserve at the end of the chunk unlocked.
    pub(crate) fn with_reserve<T>(&self, write: impl FnOnce() -> T) -> T {
        let end = self.end.get();
        self.end.set(self.words().end);
        let result = write();
        self.end.set(end);
        result
    }

    /// A number that changes with each append.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.next.get().addr()
    }

    /// How many words of the chunk are written.
    pub(crate) fn used(&self) -> usize {
        (self.next.get().addr() - self.words().start.addr()) / size_of::<AtomicU64>()
    }

    fn words(&self) -> std::ops::Range<*const AtomicU64> {
        let chunk = self.chunk.take();
        let words = chunk
            .as_ref()
            .map_or(ptr::null()..ptr::null(), |c| c.words().as_ptr_range());
        self.chunk.set(chunk);
        words
    }

    /// Moves to a fresh chunk, or to none. The next enter or exit must bring an anchor.
    pub(crate) fn set_chunk(&self, chunk: Option<Arc<Chunk>>) {
        let reserve = chunk
            .as_ref()
            .map_or(0, |chunk| RESERVE.min(chunk.words().len() / 4));
        let _previous = self.chunk.replace(chunk);
        let words = self.words();
        self.next.set(words.start);
        self.end.set(words.end.wrapping_sub(reserve));
        self.expire();
    }

    /// Gives up the rest of the chunk, where an append that was abandoned may have left words.
    pub(crate) fn leave_chunk(&self) {
        self.end.set(self.next.get());
    }

    /// Sends every enter and exit down the slow path, until the next anchor.
    pub(crate) fn expire(&self) {
        self.window.set(0);
    }

    pub(crate) fn set_clock(&self, clock: &'static Clock) {
        self.clock.set(clock);
    }

    /// Appends the anchor of `window`, and perhaps an event at its start, if there is room.
    pub(crate) fn anchor(&self, window: Window, tag: Option<u32>) -> bool {
        let words = event::anchored(window.scale, tag.unwrap_or(0));
        let appended = self.append([&words[..2 + usize::from(tag.is_some())], &[]]);
        if appended {
            self.base.set(window.base);
            self.window.set(window.length);
            self.scale.set(window.scale);
        }
        appended
    }

    /// The time that an event would get now, and so in order with this thread's events.
    #[inline]
    pub(crate) fn now_ns(&self) -> i64 {
        self.ns_at(self.clock.get().tick())
    }

    /// The same for a tick that was read a moment ago.
    #[inline]
    pub(crate) fn ns_at(&self, tick: u64) -> i64 {
        let elapsed = tick.wrapping_sub(self.base.get());
        let (scale, window) = (self.scale.get(), self.window.get());
        if elapsed < window {
            scale.ns(elapsed as u32)
        } else {
            crate::clock::now_ns()
        }
    }
}
