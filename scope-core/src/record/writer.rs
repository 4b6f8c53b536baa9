//! The slow path: gives a thread's cursor a new chunk or a new anchor.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use scope_trace::log::{Log, Scale, Stored, Words, event};
use scope_trace::os::interrupted_allocator;
use scope_trace::side::{Caller, Polls, Side};
use scope_trace::sync::Unpoisoned;

use super::fold::Sum;
use super::recording::{Recording, Storage};
use crate::clock::Pace;
use crate::journal::{Spool, ThreadFile};
use crate::log::{Chunk, Cursor, HUGE_WORDS};

/// Chunks start small, so that a thread with few calls is cheap, and grow fourfold.
const FIRST_WORDS: usize = 32;
/// After this size comes a huge page.
const LARGEST_SMALL_WORDS: usize = 32 << 10;
/// A chunk that is folded or written out when full should still be in the cache then.
const CACHED_WORDS: usize = 8 << 10;
/// Near the memory limit chunks shrink again, but not below a size with a full reserve.
const LAST_WORDS: usize = 1 << 10;
/// The smallest page that any system has.
const PAGE_WORDS: usize = 512;

/// One thread's side of a recording.
pub(super) struct Writer {
    recording: Arc<Recording>,
    index: usize,
    log: Arc<Log>,
    pace: Pace,
    /// The size of the live chunk.
    words: usize,
    file: Option<ThreadFile>,
    /// Exits that found no room. The log must hear of them before its next event.
    lost_exits: u32,
}

impl Writer {
    /// Appends to the log at `index`.
    pub(super) fn new(recording: Arc<Recording>, index: usize, cursor: &Cursor) -> Self {
        cursor.set_clock(recording.clock);
        let (log, pace) = (recording.book.open_log(index), Pace::new(recording.clock));
        Self {
            recording,
            index,
            log,
            pace,
            words: 0,
            file: None,
            lost_exits: 0,
        }
    }

    /// Makes room for an enter and anchors the clock, so that the fast path can record it. Counts
    /// the call as dropped if it cannot.
    pub(super) fn prepare(&mut self, cursor: &Cursor) -> bool {
        let is_ready =
            self.make_room(cursor, 3) && cursor.anchor(self.pace.window_from_now(), None);
        if !is_ready {
            self.recording.count_dropped(1);
        }
        is_ready
    }

    pub(super) fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Whether a dropped call has to be counted at once, because the count outlives a kill.
    pub(super) fn has_journal(&self) -> bool {
        self.file.is_some()
    }

    /// Records an enter, after whatever work that takes. Counts the call as dropped if it cannot.
    pub(super) fn enter(&mut self, cursor: &Cursor, region: u32) -> bool {
        let recorded = self.make_room(cursor, 3)
            && cursor.anchor(self.pace.window_from_now(), Some(event::enter(region)));
        if !recorded {
            self.recording.count_dropped(1);
        }
        recorded
    }

    /// The same for a call that began at `tick`.
    pub(super) fn enter_at(&mut self, cursor: &Cursor, region: u32, tick: u64) -> bool {
        let recorded = self.make_room(cursor, 3)
            && cursor.anchor(self.pace.window_from(tick), Some(event::enter(region)));
        if !recorded {
            self.recording.count_dropped(1);
        }
        recorded
    }

    /// Records one call for each of `sums`, back to back from the tick `since` on.
    pub(super) fn polls(&mut self, cursor: &Cursor, since: u64, sums: impl Iterator<Item = Sum>) {
        let mut scale = self.pace.window_from(since).scale;
        let rate = f64::from(scale.rate) / Scale::ONE;
        for sum in sums {
            let [total_ns, min_ns, max_ns] =
                [sum.total, sum.min, sum.max].map(|it| (it as f64 * rate) as i64);
            let Sum {
                region,
                address,
                count,
                ..
            } = sum;
            let mut words = [0; 11];
            let mut free = words.iter_mut();
            let mut put = |parts: [&[u64]; 2]| {
                let filled = parts.into_iter().flatten().zip(&mut free);
                filled.for_each(|(word, slot)| *slot = *word);
            };
            put([&event::anchored(scale, event::enter(region)), &[]]);
            Caller {
                time: 0,
                region,
                address,
            }
            .encode(|it| event::side(it, &mut put));
            Polls {
                time: 0,
                count,
                min_ns,
                max_ns,
            }
            .encode(|it| event::side(it, &mut put));
            scale.origin_ns += total_ns;
            put([&event::anchored(scale, event::exit(region)), &[]]);
            scale.origin_ns += 1;
            // In one piece, so that no reader sees the call open.
            if !self.append(cursor, [&words, &[]]) {
                self.recording.count_dropped(count.into());
            }
        }
        cursor.expire();
    }

    /// Records an exit that happened at `tick`, before whatever work that takes.
    pub(super) fn exit(&mut self, cursor: &Cursor, region: u32, tick: u64) {
        let (tag, window) = (event::exit(region), self.pace.window_from(tick));
        let recorded = if self.make_room(cursor, 3) {
            cursor.anchor(window, Some(tag))
        } else {
            let squeeze = || cursor.stamp_at(tick, tag).is_ok() || cursor.anchor(window, Some(tag));
            self.lost_exits == 0 && cursor.with_reserve(squeeze)
        };
        if !recorded {
            self.lost_exits += 1;
            self.recording.count_dropped(1);
            // Later exits must come here too, or they would close the calls that lost theirs.
            cursor.expire();
        }
    }

    /// Appends side data. Returns whether there was room.
    pub(super) fn append(&mut self, cursor: &Cursor, record: [&[u64]; 2]) -> bool {
        self.make_room(cursor, record[0].len() + record[1].len()) && cursor.append(record)
    }

    /// Leaves the log holding no more memory than its words need.
    pub(super) fn close(mut self, cursor: &Cursor) {
        let used = cursor.used();
        match self.recording.storage() {
            Storage::Journal(spool) => {
                thread_file(&mut self.file, &spool, self.index, &self.log).close(used);
            }
            Storage::Summary => {
                self.recording.book.fold(&self.log);
                self.shrink_live_chunk(0);
            }
            Storage::Memory { .. } if used < self.words / 2 => self.shrink_live_chunk(used),
            Storage::Memory { .. } => {}
        }
        cursor.set_chunk(None);
        self.log.close();
    }

    fn shrink_live_chunk(&self, used: usize) {
        let Some(copy) = self
            .recording
            .budget
            .lease(used, usize::MAX)
            .and_then(Chunk::new)
        else {
            return;
        };
        if let Some(Stored::Memory(live)) = self.log.shelf.lock().unpoisoned().chunks.back_mut() {
            for (to, from) in copy.words().iter().zip(live.words()) {
                to.store(from.load(Relaxed), Relaxed);
            }
            *live = Arc::new(copy);
        }
    }

    fn make_room(&mut self, cursor: &Cursor, words: usize) -> bool {
        let storage = self.recording.storage();
        let is_due = matches!(storage, Storage::Journal(_))
            && self.file.as_ref().is_none_or(ThreadFile::is_due);
        if self.lost_exits == 0 && cursor.has_room(words) && !is_due {
            return true;
        }
        if !self.next_chunk(cursor, &storage, words) {
            return self.lost_exits == 0 && cursor.has_room(words);
        }
        if self.lost_exits > 0 {
            cursor.append([
                &event::lost_exits(std::mem::take(&mut self.lost_exits)),
                &[],
            ]);
        }
        true
    }

    /// Moves to a chunk that has room for a record of `needed` words.
    fn next_chunk(&mut self, cursor: &Cursor, storage: &Storage, needed: usize) -> bool {
        if interrupted_allocator()
            || self
                .log
                .shelf
                .lock()
                .unpoisoned()
                .chunks
                .try_reserve(1)
                .is_err()
        {
            return false;
        }
        let grown = match 4 * self.words {
            words if words > LARGEST_SMALL_WORDS => HUGE_WORDS,
            words => words.max(FIRST_WORDS).max((2 * needed).next_power_of_two()),
        };
        let chunk = match storage {
            _ if self.file.as_ref().is_some_and(ThreadFile::is_resting) => None,
            Storage::Memory { limit } => self.allocate(grown, *limit),
            Storage::Summary => {
                self.recording.book.fold(&self.log);
                self.allocate(grown.min(CACHED_WORDS), usize::MAX)
            }
            Storage::Journal(spool) if spool.is_mapped() => {
                thread_file(&mut self.file, spool, self.index, &self.log).map(cursor, grown)
            }
            Storage::Journal(spool) => {
                self.allocate(grown.min(CACHED_WORDS), usize::MAX)
                    .filter(|_| {
                        thread_file(&mut self.file, spool, self.index, &self.log).write_out(cursor)
                    })
            }
        };
        let Some(chunk) = chunk.map(Arc::new) else {
            return false;
        };
        self.words = chunk.words().len();
        if self.recording.counters().is_some() {
            // The page faults of the log are taken here, where no call is charged with them.
            let pages = chunk.words().iter().step_by(PAGE_WORDS);
            (pages.chain(chunk.words().last())).for_each(|word| word.store(0, Relaxed));
        }
        self.log
            .shelf
            .lock()
            .unpoisoned()
            .chunks
            .push_back(Stored::Memory(Arc::clone(&chunk) as _));
        cursor.set_chunk(Some(chunk));
        true
    }

    fn allocate(&self, words: usize, limit: usize) -> Option<Chunk> {
        let smaller = |&words: &usize| (words > LAST_WORDS).then(|| (words / 4).max(LAST_WORDS));
        let mut sizes = std::iter::successors(Some(words), smaller);
        // No one chunk may take much of the limit, which all threads share.
        let lease = |words: usize| {
            let is_fair = words <= LAST_WORDS || 8 * words <= limit / 16;
            is_fair.then(|| self.recording.budget.lease(words, limit))?
        };
        sizes.find_map(lease).and_then(Chunk::new)
    }
}

fn thread_file<'a>(
    file: &'a mut Option<ThreadFile>,
    spool: &Arc<Spool>,
    index: usize,
    log: &Arc<Log>,
) -> &'a mut ThreadFile {
    file.get_or_insert_with(|| ThreadFile::new(Arc::clone(spool), index, Arc::clone(log)))
}
